import { afterAll, describe, expect, test } from "vitest";
import { test as testApplication } from "../../src/index.ts";
import { unpassed } from "../support/auditing.js";
import { databaseServers } from "../support/databases.js";
import { allThatIsSaid, PAY, PLAIN, testSchemas } from "../support/learned-schemas.js";
import { pooledApp, project } from "../support/projects.js";
import { testSqlSteps } from "../support/sql-steps.js";

const servers = databaseServers();
afterAll(servers.stop);

const FAULTS = ["dependency-down", "cut-database", "concurrent-duplicate", "parallel-orders"];

describe.each(["postgres", "mysql"])("on %s", (kind) => {
  const newDatabase = () => servers.newDatabase(kind);
  testSqlSteps(newDatabase);
  testSchemas(newDatabase);

  test("a wrong password is exit 3, and isn't shown", async () => {
    const database = (await newDatabase()).replace(/shop:[^@]+/, "shop:wrong1");
    const { code, stdout, stderr } = await project(pooledApp(database)).test("--json").ended;
    expect([code, stderr]).toEqual([3, expect.stringMatching(/app.database: can't read .*password/)]);
    expect(stdout + stderr).not.toContain("wrong1");
  });

  test.concurrent.each([
    ["", FAULTS, {}, /held in step.*before and after each of 5 round trips/s],
    ["looks-first", ["concurrent-duplicate"], { "concurrent-duplicate": "fail" }, /parcels gained \d+ rows/],
    [
      "no-transaction",
      ["cut-database"],
      { "cut-database": "fail" },
      /after round trip 1 \(update .orders. set.*only partly/,
    ],
    ["swallows", FAULTS.slice(0, 2), { "dependency-down": "fail", "cut-database": "fail" }, /never fulfilled/],
  ])("the relay judges a shop that is '%s'", async (way, only, verdicts, words) => {
    const result = await testApplication({ app: pooledApp(await newDatabase(), way), only });
    expect([unpassed(result.audit), allThatIsSaid(result)]).toEqual([verdicts, expect.stringMatching(words)]);
  });

  test("a shop that goes round the relay passes none of its faults", async () => {
    const database = await newDatabase();
    const app = pooledApp(database, "", { env: { DATABASE: database } });
    const { audit, not_tried } = await testApplication({ app, only: FAULTS.slice(0, 2) });
    expect(unpassed(audit)).toEqual({ "dependency-down": "skip", "cut-database": "skip" });
    expect(not_tried.map(({ needs }) => needs)).toEqual(["relay", "relay"]);
  });
});

describe("on postgres alone", () => {
  const newDatabase = () => servers.newDatabase("postgres");
  const schema = [...PLAIN.schema, "CREATE SCHEMA depot", 'CREATE TABLE depot."Pick List" (id uuid, "orderId" uuid)'];
  const pick = 'INSERT INTO depot."Pick List" VALUES (gen_random_uuid(), :id)';
  testSchemas(newDatabase, [
    [
      "another schema, and names that need quotes",
      { ...PLAIN, schema, fulfil: [PAY, pick], repeat: [pick] },
      { duplicate: "fail", "second-event": "warn" },
      /depot.Pick List gained 3 rows/,
    ],
  ]);

  test("a shop that dies of a lost connection is started again, and gets a warning", async () => {
    const app = pooledApp(await newDatabase(), "idle-client");
    const steps = ["break", { pay: { as: "order" } }, "repair", "drain", { expect: { effects: 1 } }];
    const { ok, audit, warnings } = await testApplication({ app, only: ["dependency-down"], files: [{ steps }] });
    expect([ok, unpassed(audit), warnings]).toEqual([
      true,
      { "dependency-down": "warn" },
      ["The application died of a lost connection to its database, and was started again."],
    ]);
  });
});

describe("on sqlite", () => {
  test.concurrent.each([
    ["", "pass"],
    ["swallows", "fail"],
    ["patient", "skip"],
  ])("under a lock, a shop that is '%s' gets a %s", async (way, verdict) => {
    const app = pooledApp(await servers.newDatabase("sqlite"), way);
    expect((await testApplication({ app, only: ["dependency-down"] })).audit.checks[0].verdict).toBe(verdict);
  });
});
