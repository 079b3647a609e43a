import { join } from "node:path";
import { expect, test } from "vitest";
import { unpassed } from "../support/auditing.js";
import { allThatIsSaid, DOUBLED, PAY, PLAIN, plainWith, SHIP, TAKE, testSchemas } from "../support/learned-schemas.js";
import { tempFolder } from "../support/servers.js";
import { CHECKS, testSqlShop } from "../support/sql-shop.js";

const newDatabase = (finished) => join(tempFolder(finished), "shop.db");
const NOTHING_PASSES = Object.fromEntries(CHECKS.slice(2).map((id) => [id, "skip"]));

const NOTE = "INSERT INTO activity VALUES (:id)";
const NOTED_TWICE = plainWith({ schema: ["CREATE TABLE activity (order_id)"], fulfil: [NOTE], repeat: [NOTE] });

const EXTEND = "UPDATE members SET until = datetime(coalesce(until, 'now'), '+30 days') WHERE order_id = :id";
const MEMBERSHIP = plainWith({
  schema: ["CREATE TABLE members (order_id, until, updated_at)"],
  order: ["INSERT INTO members VALUES (:id, NULL, '2020-01-01 00:00:00')"],
  any: ["UPDATE members SET updated_at = datetime('now') WHERE order_id = :id"],
  fulfil: [EXTEND],
});

const BOOK = "UPDATE till SET revenue = revenue + :amount";
const MANY_PRICES = plainWith({
  schema: ["CREATE TABLE till (revenue)", "INSERT INTO till VALUES (0)"],
  priceOf: (n) => 10_000 * (1 + (n % 7)),
  fulfil: [BOOK],
});

const CREDIT = "INSERT INTO wallets VALUES (:id, 10) ON CONFLICT DO UPDATE SET balance = balance + 10";
const WALLET = { schema: ["CREATE TABLE wallets (owner PRIMARY KEY, balance)"], fulfil: [CREDIT] };

const ASSIGN =
  "UPDATE licences SET order_id = :id WHERE code = (SELECT min(code) FROM licences WHERE order_id IS NULL)";
const POOL = plainWith({
  schema: [
    "CREATE TABLE licences (code, order_id)",
    "WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 500) INSERT INTO licences SELECT 'old-row' || n, NULL FROM up",
  ],
  fulfil: [ASSIGN],
});

/** Its worker takes the job up after the answer. */
const withWorker = (repeat) => {
  const enqueue = [
    "INSERT INTO jobs VALUES (:id, 'queued')",
    (_, query) =>
      void (async () => {
        for (const sql of [SHIP, TAKE, "DELETE FROM jobs WHERE payload = :id"]) await query(sql);
      })(),
  ];
  return {
    ...plainWith({ schema: ["CREATE TABLE jobs (payload, status)"] }),
    fulfil: [PAY, ...enqueue],
    repeat: repeat && enqueue,
  };
};

const isIn = (status) => `WHERE (SELECT status FROM orders WHERE id = :id) = '${status}'`;
const GIVE_BACK = "UPDATE goods SET on_hand = on_hand + 1";
const HELD = {
  ...plainWith({ order: [TAKE], expiry: [GIVE_BACK] }),
  fulfil: [`${TAKE} ${isIn("expired")}`, PAY, SHIP],
};

const givenForNews = (table) => {
  const give = `INSERT OR IGNORE INTO ${table} VALUES (:id)`;
  const schema = [`CREATE TABLE ${table} (order_id PRIMARY KEY)`];
  return plainWith({ schema, fulfil: [give], news: [give], more: { only: ["genuine", "unknown-event"] } });
};

const ALLOW = "UPDATE members SET api_requests = api_requests + 3 WHERE order_id = :id";
const QUOTA = plainWith({
  schema: ["CREATE TABLE members (order_id, api_requests)", "ALTER TABLE orders ADD attempts DEFAULT 0"],
  order: ["INSERT INTO members VALUES (:id, 0)"],
  payment: ["UPDATE orders SET attempts = attempts + 1 WHERE id = :id"],
  fulfil: [ALLOW],
});
QUOTA.order[0] = "INSERT INTO orders VALUES (:id, :amount, 'new', 0)";

const ENROL = "INSERT INTO enrolments VALUES (:id, NULL, 1)";
const ENROLLED = plainWith({ schema: ["CREATE TABLE enrolments (order_id, deleted_at, active)"], fulfil: [ENROL] });
const endingWith = (change) => `UPDATE enrolments SET ${change} WHERE order_id = :id`;
const endedBy = (change) => ({
  ...ENROLLED,
  any: [(values, query) => void (values.type === "payment.expired" && query(endingWith(change)))],
});

const NOTE_STATUS = "INSERT INTO order_status_history VALUES (:id, 'paid')";

/** One to five of one of three products. */
const BASKETS = {
  ...PLAIN,
  priceOf: (n) => (1 + (n % 5)) * [10_000, 12_000, 15_000][Math.floor(n / 4) % 3],
  fulfil: [PAY, "UPDATE goods SET on_hand = on_hand - (1 + CAST(:n AS INTEGER) % 5)"],
};

const HUGE_CATALOGUE = plainWith({
  schema: [
    "CREATE TABLE products (id INTEGER PRIMARY KEY, stock INTEGER)",
    "WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 50001) INSERT INTO products SELECT n, 9 FROM up",
  ],
});

testSchemas(newDatabase);

testSchemas(newDatabase, [
  [
    "a log that can't be told from an effect",
    NOTED_TWICE,
    DOUBLED,
    /activity may be only a log.*ignore: \["activity"\]/,
  ],
  ["that log, once it is ignored", { ...NOTED_TWICE, app: { ignore: ["activity"] } }, {}, /parcels gained 1 row\.$/m],
  ["a membership", MEMBERSHIP, {}, /members.until rose by 30 days/],
  ["a membership that is extended again", { ...MEMBERSHIP, repeat: [EXTEND] }, DOUBLED, /rose by 90 days/],
  ["orders of many prices", MANY_PRICES, {}, /till.revenue rose by/],
  ["revenue that is booked again", { ...MANY_PRICES, repeat: [BOOK] }, DOUBLED, /till.revenue/],
  ["a row that a repeat adds to", { ...WALLET, repeat: [CREDIT] }, DOUBLED, /wallets.balance rose by 30/],
  ["a second code from a seeded pool", { ...POOL, repeat: [ASSIGN] }, DOUBLED, /licences gained 3 rows/],
  ["stock that an order holds", HELD, {}, /For each order that is made: goods.on_hand fell by 1/],
  [
    "held stock that a late payment doesn't take again",
    { ...HELD, fulfil: [PAY, SHIP] },
    { "event-order": "fail" },
    /goods.on_hand is 1 higher than the orders account for/,
  ],
  ["goods that other news brings too", givenForNews("coupons"), { "unknown-event": "fail" }, /coupons gained 1 row/],
  ["such rows under a strange name", givenForNews("perks"), { "unknown-event": "fail" }, /perks may be only a log/],
  ["a payment's details that other news brings too", givenForNews("payment_details"), {}, /judged: payment_details/],
  ["a counter of attempts", QUOTA, {}, /members.api_requests rose by 3.*judged: orders.attempts/s],
  ["a quota that is given again", { ...QUOTA, repeat: [ALLOW] }, DOUBLED, /members.api_requests rose by 9/],
  [
    "sessions that are sold",
    plainWith({ schema: ["CREATE TABLE sessions (order_id)"], fulfil: ["INSERT INTO sessions VALUES (:id)"] }),
    {},
    /For each paid order: .*sessions gained 1 row/,
  ],
  ["a soft delete", endedBy("deleted_at = datetime()"), { "event-order": "fail" }, /only a revoked or deleted row/],
  ["a flag that is cleared", endedBy("active = 0"), { "event-order": "fail" }, /only a revoked or deleted row/],
  [
    "a row that replaces another",
    { ...ENROLLED, repeat: [endingWith("active = 0"), ENROL] },
    {},
    /enrolments gained 1/,
  ],
  [
    "a history of statuses",
    plainWith({
      schema: ["CREATE TABLE order_status_history (order_id, status)"],
      fulfil: [NOTE_STATUS],
      repeat: [NOTE_STATUS],
    }),
    {},
    /judged: order_status_history/,
  ],
  [
    "a ledger's row that reverses another",
    plainWith({
      schema: ["CREATE TABLE ledger (order_id, amount)"],
      fulfil: ["INSERT INTO ledger VALUES (:id, :amount)"],
      repeat: ["INSERT INTO ledger VALUES (:id, -1)"],
    }),
    {},
    /ledger gained 1 row/,
  ],
  ["baskets that differ", BASKETS, {}, /Payments change goods.on_hand unevenly/],
  ["a catalogue that is too large to sum", HUGE_CATALOGUE, {}, /products.stock is in a table that is too large/],
  ["a job queue", withWorker(), {}, /parcels gained 1 row.*on_hand fell by 1/s],
  ["a job that is queued again", withWorker(true), DOUBLED, /parcels gained 3 rows/],
  [
    "an expiry that fulfils, which makes no effect a log",
    { ...PLAIN, expiry: PLAIN.fulfil, repeat: [SHIP] },
    { ...DOUBLED, "not-paid": "fail", "event-order": "skip" },
    /orders.status became "paid"; parcels gained 1 row/,
  ],
  [
    "a parcel for any payment at all",
    { ...PLAIN, payment: [SHIP], fulfil: [PAY] },
    { ...DOUBLED, "wrong-amount": "fail" },
    /parcels gained 1 row/,
  ],
  [
    "a late payment that is left half done",
    { ...PLAIN, fulfil: ["INSERT INTO parcels SELECT id FROM orders WHERE id = :id AND status = 'new'", PAY] },
    { "event-order": "fail" },
    /only partly fulfilled.*parcels gained 0 rows, though orders.status became "paid"/,
  ],
  [
    "a payment that changes nothing",
    { ...PLAIN, fulfil: [], app: { effect_timeout: "500ms" } },
    { genuine: "fail", ...NOTHING_PASSES },
    /a genuine payment changed nothing in .*shop.db/,
  ],
  [
    "a payment that changes only a total",
    { ...PLAIN, fulfil: [TAKE] },
    { genuine: "skip", ...NOTHING_PASSES },
    /orders can't be told apart/,
  ],
  [
    "a stock that follows no rule",
    { ...PLAIN, fulfil: [PAY, "UPDATE goods SET on_hand = on_hand - :n * :n"] },
    {},
    /Payments change goods.on_hand unevenly, so it wasn't judged/,
  ],
]);

test("a probe that is given is used as well", async () => {
  const blind = { sql: "SELECT count(*) FROM orders WHERE id = :external_id AND status = 'paid'" };
  const result = await testSqlShop(newDatabase(), { ...plainWith({ repeat: [SHIP] }), app: { probe: blind } });
  expect([unpassed(result.audit), allThatIsSaid(result)]).toEqual([
    DOUBLED,
    expect.stringContaining("parcels gained 3"),
  ]);
});

test("a scenario's count takes in the totals", async () => {
  const steps = [{ pay: { as: "order" } }, { resend: { payment: "order" } }, { expect: { effects: 1 } }];
  const more = { only: [], files: [{ steps }] };
  const verdicts = [];
  for (const repeat of [[], [TAKE]])
    verdicts.push((await testSqlShop(newDatabase(), { ...PLAIN, repeat, more })).scenarios.scenarios[0].checks[0]);
  expect(verdicts).toMatchObject([
    { verdict: "pass" },
    { verdict: "fail", message: expect.stringMatching(/goods.on_hand fell by \d.*and by 1 for a single delivery/) },
  ]);
});

test("a name in app.ignore has to exist", async () => {
  await expect(testSqlShop(newDatabase(), { ...PLAIN, app: { ignore: ["goods.onhand"] } })).rejects.toThrow(
    /no table or column "goods.onhand".*goods.on_hand/,
  );
});
