import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parseDatabaseAddress } from "../../src/harness/database/address.ts";
import { AppDatabase } from "../../src/harness/database/database.ts";
import { startMariadb, startPostgres } from "../support/databases.js";
import { plainApp, project } from "../support/projects.js";
import { testSqlSteps } from "../support/sql-steps.js";

describe.each([
  ["PostgreSQL", startPostgres, "postgres"],
  ["MariaDB", startMariadb, "mysql"],
])("on %s", (_, start, builtIn) => {
  let [server, admin, count] = [undefined, undefined, 0];
  beforeAll(async () => {
    server = await start();
    admin = new AppDatabase(parseDatabaseAddress(server.url(builtIn), "."), 30_000);
  });
  afterAll(async () => {
    await admin?.close();
    await server?.stop();
  });

  testSqlSteps(async () => {
    await admin.query(`CREATE DATABASE shop${++count}`, {});
    return server.url(`shop${count}`);
  });

  test("a wrong password is exit 3, and isn't shown", async () => {
    const { code, stdout, stderr } = await project(plainApp({ database: server.url(builtIn, "wrong1") })).test("--json")
      .ended;
    expect([code, stderr]).toEqual([3, expect.stringMatching(/app.database: can't read .*password/)]);
    expect(stdout + stderr).not.toContain("wrong1");
  });
});
