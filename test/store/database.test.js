import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { createSimulator } from "../../src/index.ts";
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

test("a key taken out of the config returns to its default, and one left alone doesn't undo a change", async () => {
  const db = newPath();
  const startWith = async (shop, change) => {
    const sim = await simulator({ db, endpoints: { shop } });
    const { enabled, events } = await sim.endpoints.get("shop");
    if (change) await sim.endpoints.update("shop", change);
    await sim.close();
    return [enabled, events.length];
  };
  expect(await startWith({ enabled: false, events: ["payment.failed"] })).toEqual([false, 1]);
  expect(await startWith({}, { enabled: false })).toEqual([true, 3]);
  expect(await startWith({})).toEqual([false, 3]);
});

test("a damaged database is named", async () => {
  const db = newPath();
  await (await createSimulator({ db })).close();
  const bytes = readFileSync(db);
  const pageSize = bytes.readUInt16BE(16);
  writeFileSync(db, bytes.fill(7, pageSize, 3 * pageSize));
  await expect(createSimulator({ db })).rejects.toMatchObject({
    code: "database_unusable",
    message: expect.stringContaining(db),
  });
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

test("only a pending payment has a timer", async () => {
  const db = newPath();
  const sim = await simulator({ db });
  await sim.pay();
  await sim.payments.settle((await sim.payments.create()).id);
  await sim.payments.cancel((await sim.payments.create()).id);
  await sim.payments.create({ expires_in: "1m" });
  const { id } = await sim.payments.create();
  await sim.clock.advance("1m");
  await sim.close();
  const stored = new Sqlite(db);
  expect(stored.prepare("SELECT object_id FROM timers").pluck().all()).toEqual([id]);
  stored.close();
});
