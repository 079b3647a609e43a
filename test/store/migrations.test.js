import { existsSync, readFileSync, rmSync, statSync, watch, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { inProject, MAIN, start } from "../support/processes.js";
import { PARTNER, playing, profileFile } from "../support/profiles.js";
import { payAndDeliver, simulator, tempFile, tempFolder } from "../support/servers.js";

const fixture = (name) => tempFile("old.db", gunzipSync(readFileSync(inProject(`test/store/fixtures/${name}.db.gz`))));
const format1 = () => fixture("format-1");

async function opened(db, gateway) {
  await (await simulator({ db, gateway })).close();
  return db;
}

const fresh = (gateway) => opened(join(tempFolder(), "new.db"), gateway);

function inspect(path, read) {
  const db = new Sqlite(path);
  try {
    return read(db);
  } finally {
    db.close();
  }
}

const structureOf = (path) =>
  inspect(path, (db) => ({
    format: db.pragma("user_version"),
    indexes: db.prepare("SELECT name, sql FROM sqlite_schema WHERE type = 'index' ORDER BY name").all(),
    tables: db
      .prepare("SELECT name, wr, strict FROM pragma_table_list WHERE schema = 'main' ORDER BY name")
      .all()
      .map((table) => [table, db.pragma(`table_xinfo(${table.name})`), db.pragma(`foreign_key_list(${table.name})`)]),
  }));

test.each([
  [1, format1],
  [2, () => fixture("format-2/stripe")],
])("a database of format %i gets the columns and indexes of a fresh one", async (_, make) => {
  expect(structureOf(await opened(make()))).toEqual(structureOf(await fresh()));
});

test("a migrated attempt shows what was signed", async () => {
  const sim = await simulator({ db: format1() });
  const { id } = (await sim.deliveries.list({ status: "delivered" })).data[0];
  const {
    body,
    attempts: [{ request_headers, signed_content }],
  } = await sim.deliveries.get(id);
  expect(signed_content).toBe(`${/^t=(\d+)/.exec(request_headers["kasera-signature-v1"])[1]}.${body}`);
});

test("a migration that is killed leaves format 1 whole", async () => {
  const db = format1();
  const count = () => inspect(db, (stored) => stored.prepare("SELECT count(*) FROM attempts").pluck().get());
  inspect(db, (stored) =>
    stored.exec(`
      WITH RECURSIVE n(i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < 300000)
      INSERT INTO attempts SELECT delivery_id, i, rung, manual, at, duration_ms, url, user_agent, signature, legacy_signature,
        fault, status_code, location, response_body, response_truncated, error_code, error_message
      FROM n, (SELECT * FROM attempts LIMIT 1)`),
  );
  const [structure, attempts] = [structureOf(db), count()];

  // The log starts to grow when the migration outgrows the cache, long before it commits.
  const server = start([MAIN, "serve", "--port", "0", "--db", db]);
  const watcher = watch(
    dirname(db),
    () => existsSync(`${db}-wal`) && statSync(`${db}-wal`).size > 0 && server.child.kill("SIGKILL"),
  );
  onTestFinished(() => watcher.close());
  await server.ended;
  watcher.close();

  expect([structureOf(db), count()]).toEqual([structure, attempts]);
  await opened(db);
  expect([structureOf(db).format, count()]).toEqual([structureOf(await fresh()).format, attempts]);
});

test.each([
  ["kasera", "standard", format1],
  ["standard", "kasera", () => fresh("standard")],
  ["Partner", "x-signature", () => fresh(profileFile())],
])("a database of %s refuses %s, names both and is unchanged", async (own, gateway, make) => {
  const db = await make();
  const before = readFileSync(db);
  await expect(simulator({ db, gateway })).rejects.toThrow(new RegExp(`"${own}".*"${gateway}"`));
  expect(readFileSync(db).equals(before)).toBe(true);
});

test("a database plays its own profile as that is edited, and says when it is gone", async () => {
  const [db, file] = [join(tempFolder(), "state.db"), profileFile()];
  await (await playing(file, { db, secret: "not hex" })).sim.close();
  writeFileSync(file, `${PARTNER}  failed:\n    body: { status: FAILED }\n`);
  const sim = await simulator({ db });
  expect(await payAndDeliver(sim, { outcome: "failed" })).toMatchObject({
    status: "delivered",
    body: '{"status":"FAILED"}',
  });
  await sim.close();

  writeFileSync(file, PARTNER.replace("signature:", "signature:\n  key: hex"));
  await expect(simulator({ db })).rejects.toThrow('The stored secret of "shop" must be pairs of hex digits');
  rmSync(file);
  await expect(simulator({ db })).rejects.toThrow("Give it with --gateway");
});

test("a token is masked before it is stored", async () => {
  const db = join(tempFolder(), "state.db");
  const profile = profileFile("signature: { algorithm: token, header: X-Token }\nevents: { paid: { body: { a: b } } }");
  const { sim, secret } = await playing(profile, { db });
  await payAndDeliver(sim);
  await sim.close();
  const stored = JSON.stringify(inspect(db, (opened) => opened.prepare("SELECT * FROM attempts, events").all()));
  expect([stored.includes("X-Token"), stored.includes(secret)]).toEqual([true, false]);
});
