import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { createSimulator } from "../../dist/index.js";
import {
  deliveryOf,
  LADDER_MINUTES,
  minutesOf,
  simulator,
  tempFile,
  tempFolder,
  withShop,
} from "../support/servers.js";

const newPath = () => join(tempFolder(), "state.db");

test("a database is private to its owner, and keeps time and ladders across a restart", async () => {
  const db = newPath();
  const { sim } = await withShop(500, { db });
  await sim.pay();
  const reading = await sim.clock.advance("1h");
  for (const path of [db, `${db}-wal`]) expect(statSync(path).mode & 0o777).toBe(0o600);
  await sim.close();

  const again = await simulator({ db });
  expect(await again.clock.get()).toEqual(reading);
  await again.clock.drain();
  expect(minutesOf(await deliveryOf(again))).toEqual(LADDER_MINUTES);
});

test("a database in use is refused", async () => {
  const db = newPath();
  await simulator({ db });
  await expect(createSimulator({ db })).rejects.toMatchObject({ code: "database_in_use" });
});

const sqliteWith = (sql, path = newPath()) => {
  new Sqlite(path).exec(sql).close();
  return path;
};

async function fromNewerRelease() {
  const db = newPath();
  await (await createSimulator({ db })).close();
  return sqliteWith("PRAGMA user_version = 99", db);
}

test.each([
  ["a text file", "database_foreign", () => tempFile("notes.txt", "not a database, but somebody's notes")],
  ["another program's database", "database_foreign", () => sqliteWith("CREATE TABLE orders (id)")],
  ["a newer release's database", "database_newer", fromNewerRelease],
])("%s is refused and left as it was", async (_, code, make) => {
  const db = await make();
  const before = readFileSync(db);
  await expect(createSimulator({ db })).rejects.toMatchObject({ code });
  expect(readFileSync(db).equals(before)).toBe(true);
});
