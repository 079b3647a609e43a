// What `sql` steps have to do on every kind of database.
import { expect, onTestFinished, test } from "vitest";
import { parseDatabaseAddress } from "../../src/harness/database/address.ts";
import { AppDatabase } from "../../src/harness/database/database.ts";
import { listen, test as testApplication } from "../../src/index.ts";
import { unpassed } from "./auditing.js";
import { createTestShop, SECRET } from "./test-shop.js";

/** `newDatabase` gives the address of an empty one. */
export function testSqlSteps(newDatabase) {
  /** Audits the test shop, whose every fulfilment becomes a row. */
  async function audited(fault, more) {
    const database = await newDatabase();
    const [shop, own] = [createTestShop(fault), new AppDatabase(parseDatabaseAddress(database, "."), 10_000)];
    const written = new Map();
    async function fetch(request) {
      const answer = await shop.fetch(request);
      for (const [id, count] of written) {
        const owed = shop.probe({ external_id: id });
        written.set(id, owed);
        for (let rows = count; rows < owed; rows++) await own.query("INSERT INTO parcels VALUES (:id)", { id });
      }
      return answer;
    }
    const server = await listen(fetch);
    onTestFinished(() => Promise.all([server.close(), own.close()]));
    const app = {
      database,
      webhook: `${server.url}/webhook`,
      secret: SECRET,
      setup: [{ sql: "CREATE TABLE parcels (order_id VARCHAR(64))" }],
      new_order() {
        const order = shop.newOrder();
        written.set(order.external_id, 0);
        return order;
      },
      probe: { sql: "SELECT count(*) FROM parcels WHERE order_id = :external_id" },
      effect_timeout: "1s",
      ...more,
    };
    return (await testApplication({ app, only: ["genuine", "unsigned", "duplicate"] })).audit;
  }

  const GROUPED =
    "SELECT count(*) AS effects, 'paid' AS state FROM parcels WHERE order_id = :external_id GROUP BY order_id";
  const invariant = { sql: "SELECT count(*) = count(DISTINCT order_id) FROM parcels" };

  test.each([
    ["a count", "none", {}, {}],
    ["a count", "no-guard", {}, { duplicate: "fail" }],
    ["a row that comes with the payment", "none", { probe: { sql: GROUPED }, invariant }, {}],
    ["a row that comes with the payment", "no-guard", { probe: { sql: GROUPED } }, { duplicate: "fail" }],
    [
      "a flag, beside an invariant",
      "no-guard",
      { probe: { sql: GROUPED.replace("count(*)", "1") }, invariant },
      { duplicate: "fail" },
    ],
  ])("a probe that reads %s judges a shop with the fault %s", async (_, fault, more, found) => {
    expect(unpassed(await audited(fault, more))).toEqual(found);
  });

  test.each([
    [{ probe: { sql: "SELECT 0 UNION ALL SELECT 0" } }, "app.probe gave 2 rows"],
    [
      { probe: { sql: "SELECT count(*) FROM boxes" } },
      /app.probe, step 1: SELECT count\(\*\) FROM boxes\n.* says: .*boxes/,
    ],
    [{ invariant: { sql: "SELECT order_id, 1 AS one FROM parcels" } }, "has to give one value, true or false"],
    [{ setup: { sql: "CREATE VIEW brief AS SELECT 1" }, seed: { sql: "DROP VIEW brief" } }, "has no tables"],
  ])("%j ends the run, and says why", async (more, message) => {
    await expect(audited("none", more)).rejects.toThrow(message);
  });

  test("values are bound, and a colon elsewhere is left alone", async () => {
    const database = new AppDatabase(parseDatabaseAddress(await newDatabase(), "."), 10_000);
    onTestFinished(() => database.close());
    const odd = "'); DROP TABLE notes; -- :id ? $1 \\";
    await database.query("CREATE TABLE notes (id BIGINT, name VARCHAR(10), note VARCHAR(99))", {});
    await database.query("INSERT INTO notes VALUES (:big, :number, :odd)", { big: "9007199254740993", number: 5, odd });
    const sql =
      "SELECT id, note, 'it''s :not' AS other /* :nor */ FROM notes WHERE name = :email -- :this\n AND note = :odd";
    expect(await database.query(sql, { odd, HOOKLADDER_EMAIL: "5" })).toEqual([
      { id: "9007199254740993", note: odd, other: "it's :not" },
    ]);
  });
}
