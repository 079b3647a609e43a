import { existsSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { parseDatabaseAddress } from "../../src/harness/database/address.ts";
import { AppDatabase } from "../../src/harness/database/database.ts";
import { withPlaceholders } from "../../src/harness/database/statement.ts";
import { inProject, start } from "../support/processes.js";
import { plainApp, project } from "../support/projects.js";
import { tempFolder } from "../support/servers.js";
import { testSqlSteps } from "../support/sql-steps.js";

testSqlSteps(() => join(tempFolder(), "shop.db"));

const reader = (path, limitMs = 60_000) => new AppDatabase(parseDatabaseAddress(path, "."), limitMs);

/** A process with no busy timeout. */
const writer = (path, script) =>
  start(["-e", `const db = new (require("better-sqlite3"))(process.argv[1], { timeout: 0 }); ${script}`, path], {
    cwd: inProject(""),
  }).ended;

test("a write waits for the application's lock, without stopping the simulator", async () => {
  const path = join(tempFolder(), "shop.db");
  const application = new Database(path).exec("CREATE TABLE a (b); BEGIN EXCLUSIVE; INSERT INTO a VALUES (1)");
  const statement = "UPDATE a SET b = b + 1 RETURNING b";
  await expect(reader(path, 1).query(statement, {})).rejects.toThrow("locked");
  const writing = reader(path).query(statement, {});
  await new Promise(setImmediate);
  application.exec("COMMIT").close();
  expect(await writing).toEqual([{ b: 2 }]);
});

test.each(["DELETE", "WAL"])("in %s mode, reading never fails a commit, and never sees half of one", async (mode) => {
  const path = join(tempFolder(), "shop.db");
  const setup = new Database(path).exec(`PRAGMA journal_mode = ${mode}; CREATE TABLE a (n); CREATE TABLE b (n)`);
  const commits = `db.pragma("synchronous = OFF"); for (let n = 0; n < 3000; n++) db.exec("BEGIN; INSERT INTO a VALUES (1); INSERT INTO b VALUES (1); COMMIT")`;
  let ended;
  void writer(path, commits).then((result) => (ended = result));
  const gaps = new Set();
  while (!ended) {
    const [{ gap }] = await reader(path).read("SELECT (SELECT count(*) FROM a) - (SELECT count(*) FROM b) AS gap");
    gaps.add(gap);
    await new Promise(setImmediate);
  }
  setup.close();
  expect([ended, [...gaps]]).toEqual([{ code: 0, stdout: "", stderr: "" }, ["0"]]);
});

test("what a killed writer has left half done isn't seen, and the file is left as it is", async () => {
  const path = join(tempFolder(), "shop.db");
  const spill = `db.exec("CREATE TABLE a (b); PRAGMA cache_size = 1; BEGIN"); for (let n = 0; n < 200; n++) db.exec("INSERT INTO a VALUES (zeroblob(4000))"); process.kill(process.pid, "SIGKILL")`;
  await writer(path, spill);
  expect([await reader(path).read("SELECT count(*) AS n FROM a"), existsSync(`${path}-journal`)]).toEqual([
    [{ n: "0" }],
    true,
  ]);
});

test.each(["DELETE", "WAL"])(
  "in %s mode, the lock lets reads through and fails writes, also after our own read",
  async (mode) => {
    const path = join(tempFolder(), "shop.db");
    new Database(path).exec(`PRAGMA journal_mode = ${mode}; CREATE TABLE a (b)`).close();
    const database = reader(path);
    const unlock = await database.lock();
    await database.read("SELECT * FROM a");
    const script = `console.log(db.prepare("SELECT count(*) FROM a").pluck().get()); db.exec("INSERT INTO a VALUES (1)")`;
    expect(await writer(path, script)).toMatchObject({ stdout: "0\n", stderr: expect.stringContaining("SQLITE_BUSY") });
    unlock();
    expect(await writer(path, script)).toMatchObject({ code: 0 });
  },
);

test.each([
  ["postgres", "SELECT :a::int, b[1:c], E'\\':no', $x$ :no $x$, 'c:\\', :b", ["a", "b"]],
  ["mysql", "SELECT 'a\\':no', `:no`, @v:=:a # :no", ["a"]],
])("in %s, %s binds %j", (kind, sql, names) => {
  expect(withPlaceholders(sql, kind, () => "?").names).toEqual(names);
});

const DATABASE = "${HOOKLADDER_TMP}/own.db";

test("the application is given the database, and a step's columns can be saved", async () => {
  const seed = [{ sql: "SELECT count(*) > 0 AS has FROM sqlite_schema", save: { has: "has" } }, "echo $has > saved"];
  const folder = project(plainApp({ database: DATABASE, env: { DATABASE: "${HOOKLADDER_DATABASE}" }, seed }));
  expect([(await folder.test("case.yaml").ended).code, folder.read("saved")]).toEqual([0, "1\n"]);
});

test.each([
  [2, "needs app.database", undefined, "SELECT 1"],
  [2, 'did you mean "external_id"', DATABASE, "SELECT :externalid"],
  [2, "as :HOOKLADDER_EXTERNAL_ID", DATABASE, "SELECT '${HOOKLADDER_EXTERNAL_ID}'"],
  [2, "without its quotes", DATABASE, "SELECT ':external_id'"],
  [2, "mongodb:// is unknown", "mongodb://shop:hunter2@localhost/shop", "SELECT 0"],
  [2, "write / as %2F", "postgres://shop:hunter2/x@localhost/shop", "SELECT 0"],
  [2, "a postgres:// or mysql:// URL", "host=localhost password=hunter2", "SELECT 0"],
  [3, "own.db: there is no such file", DATABASE, "SELECT 0"],
  [
    3,
    "can't read postgres://shop@127.0.0.1:1/shop: connect ECONNREFUSED",
    "postgres://shop:hunter2@127.0.0.1:1/shop",
    "SELECT 0",
  ],
  [
    3,
    "can't read mysql://shop@127.0.0.1:1/shop: connect ECONNREFUSED",
    "mysql://shop:hunter2@127.0.0.1:1/shop",
    "SELECT 0",
  ],
])("exit %i: %s", async (code, message, database, sql) => {
  const ended = await project(plainApp({ database, probe: { sql } })).test().ended;
  expect(ended).toMatchObject({ code, stderr: expect.stringContaining(message) });
  expect(ended.stderr).not.toContain("hunter2");
});
