import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { parseDatabaseAddress } from "../../src/harness/database/address.ts";
import { AppDatabase } from "../../src/harness/database/database.ts";
import { withPlaceholders } from "../../src/harness/database/statement.ts";
import { plainApp, project } from "../support/projects.js";
import { tempFolder } from "../support/servers.js";
import { testSqlSteps } from "../support/sql-steps.js";

testSqlSteps(() => join(tempFolder(), "shop.db"));

test("a read waits for the application's lock, without stopping the simulator", async () => {
  const path = join(tempFolder(), "shop.db");
  const application = new Database(path).exec("CREATE TABLE a (b); BEGIN EXCLUSIVE; INSERT INTO a VALUES (1)");
  const database = new AppDatabase(parseDatabaseAddress(path, "."), 60_000);
  await expect(new AppDatabase(database.address, 1).query("SELECT b FROM a", {})).rejects.toThrow("locked");
  const reading = database.query("SELECT b FROM a", {});
  await new Promise(setImmediate);
  application.exec("COMMIT").close();
  expect(await reading).toEqual([{ b: 1 }]);
});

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
