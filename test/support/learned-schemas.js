// What the learned probe has to make of a schema, on every kind of database.
import { expect, test } from "vitest";
import { unpassed } from "./auditing.js";
import { testSqlShop } from "./sql-shop.js";

const ORDERS = "CREATE TABLE orders (id VARCHAR(40) PRIMARY KEY, amount INTEGER, status VARCHAR(20))";
const GOODS = ["CREATE TABLE goods (sku VARCHAR(9), on_hand INTEGER)", "INSERT INTO goods VALUES ('old-row', 9000)"];
export const PAY = "UPDATE orders SET status = 'paid' WHERE id = :id";
export const SHIP = "INSERT INTO parcels VALUES (:id)";
export const TAKE = "UPDATE goods SET on_hand = on_hand - 1";

export const PLAIN = {
  schema: [ORDERS, ...GOODS, "CREATE TABLE parcels (order_id VARCHAR(40))"],
  order: ["INSERT INTO orders VALUES (:id, :amount, 'new')"],
  expiry: ["UPDATE orders SET status = 'expired' WHERE id = :id"],
  fulfil: [PAY, SHIP, TAKE],
};

export const plainWith = (more) => ({
  ...PLAIN,
  ...Object.fromEntries(
    Object.entries(more).map(([key, value]) => [key, Array.isArray(value) ? [...(PLAIN[key] ?? []), ...value] : value]),
  ),
});

const POINTS = "UPDATE members SET points = points + 150 WHERE id = :n";
/** Members are numbered apart from orders only after the first ones. */
const NUMBERED = {
  schema: [
    "CREATE TABLE members (id INTEGER PRIMARY KEY, points INTEGER)",
    "CREATE TABLE orders (id INTEGER PRIMARY KEY, member_id INTEGER, status INTEGER)",
  ],
  idOf: (n) => `INV-${String(n).padStart(6, "0")}`,
  order: [
    (order) => Object.assign(order, { member: order.n > 14 ? order.n + 1000 : order.n }),
    "INSERT INTO members VALUES (:member, 100)",
    "INSERT INTO orders VALUES (:n, :member, 1)",
  ],
  expiry: ["UPDATE orders SET status = 3 WHERE id = :n"],
  fulfil: ["UPDATE orders SET status = 2 WHERE id = :n", POINTS.replace(":n", ":member")],
};

const RECORD = "INSERT INTO purchases VALUES (:id, 'paid')";
const ON_PAYMENT = { schema: ["CREATE TABLE purchases (reference VARCHAR(40), status VARCHAR(9))"], fulfil: [RECORD] };

const documentWith = (status, codes) => `'${JSON.stringify({ status, codes })}'`;
const IN_JSON = {
  schema: ["CREATE TABLE documents (id VARCHAR(40) PRIMARY KEY, data JSON)"],
  order: [`INSERT INTO documents VALUES (:id, ${documentWith("new", [])})`],
  fulfil: [`UPDATE documents SET data = ${documentWith("paid", [1])} WHERE id = :id`],
};

const WITH_LOGS = plainWith({
  schema: [
    "CREATE TABLE riwayat (about VARCHAR(40), what VARCHAR(40))",
    "CREATE TABLE handled (id VARCHAR(80))",
    "CREATE TABLE audit_log (order_id VARCHAR(40), action VARCHAR(20))",
    "CREATE TABLE stats (requests INTEGER, n INTEGER)",
    "INSERT INTO stats VALUES (0, 0)",
  ],
  any: ["INSERT INTO riwayat VALUES (:id, :type)", "UPDATE stats SET requests = requests + 1, n = n + 1"],
  payment: ["INSERT INTO handled VALUES (:event)"],
  fulfil: ["INSERT INTO audit_log VALUES (:id, 'paid')"],
  repeat: ["INSERT INTO audit_log VALUES (:id, 'repeat ignored')"],
  forgery: ["INSERT INTO riwayat VALUES (:id, 'refused')"],
});

export const DOUBLED = { duplicate: "fail", "second-event": "warn" };

const CASES = [
  ["an order, a parcel and a stock", PLAIN, {}, /"paid"; parcels gained 1 row.*goods.on_hand fell by 1/s],
  [
    "a second parcel",
    plainWith({ repeat: [SHIP] }),
    DOUBLED,
    /parcels gained 3 rows, and 1 for a single delivery: \(order_id: /,
  ],
  [
    "a stock that falls again",
    plainWith({ repeat: [TAKE] }),
    DOUBLED,
    /goods.on_hand fell by 3, and by 1 for a single delivery/,
  ],
  [
    "a forgery that only takes stock",
    plainWith({ forgery: [TAKE] }),
    { unsigned: "fail" },
    /fell by 3 for no paid order/,
  ],
  ["integer keys", NUMBERED, {}, /orders.status became "2"; members.points rose by 150/],
  ["a member's points", { ...NUMBERED, repeat: NUMBERED.fulfil }, DOUBLED, /members.points rose by 450, and by 150/],
  ["a row that appears on payment", ON_PAYMENT, {}, /purchases gained 1 row/],
  ["a second such row", { ...ON_PAYMENT, repeat: [RECORD] }, DOUBLED, /purchases gained 3 rows/],
  ["a JSON column", IN_JSON, {}, /documents.data.status became "paid"; documents.data.codes.length rose by 1/],
  [
    "a list in JSON that grows again",
    { ...IN_JSON, repeat: [`UPDATE documents SET data = ${documentWith("paid", [1, 2])} WHERE id = :id`] },
    DOUBLED,
    /codes.length rose by 2/,
  ],
  ["logs and an inbox", WITH_LOGS, {}, /Bookkeeping, which isn't judged: (?=.*riwayat)(?=.*handled)(?=.*stats.n)/],
];

export const allThatIsSaid = ({ learned, warnings, audit }) =>
  [...learned, ...warnings, ...audit.checks.map(({ detail }) => detail)].join("\n");

/** `newDatabase` gives the address of an empty one. */
export function testSchemas(newDatabase, cases = CASES) {
  test.concurrent.for(cases)("it judges %s", async ([, design, verdicts, words], { onTestFinished }) => {
    const result = await testSqlShop(await newDatabase(onTestFinished), design, onTestFinished);
    expect([unpassed(result.audit), allThatIsSaid(result)]).toEqual([verdicts, expect.stringMatching(words)]);
    expect(JSON.stringify(result)).not.toMatch(/old-row/);
  });
}

const THOUSANDS = `(WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 60) SELECT a.n * 100 + b.n AS n FROM up a, up b) many`;

/** With `old-row` in every row of every table. */
export const AMONG_MANY = {
  ...PLAIN,
  schema: [
    ORDERS,
    "CREATE TABLE parcels (order_id VARCHAR(40))",
    "CREATE TABLE goods (id INTEGER PRIMARY KEY, sku VARCHAR(9), on_hand INTEGER)",
    `INSERT INTO orders SELECT concat('old-row', n), 1, 'paid' FROM ${THOUSANDS}`,
    "INSERT INTO parcels SELECT id FROM orders",
    `INSERT INTO goods SELECT n, 'old-row', 9000 FROM ${THOUSANDS}`,
  ],
  fulfil: [PAY, SHIP, `${TAKE} WHERE id = 3030`],
};

/** Each order is for another of its old rows. */
const CATALOGUE = {
  schema: [
    "CREATE TABLE orders (id VARCHAR(40) PRIMARY KEY, product_id INTEGER, status VARCHAR(20))",
    "CREATE TABLE products (id INTEGER PRIMARY KEY, stock INTEGER)",
    `INSERT INTO products SELECT n, 500 FROM ${THOUSANDS}`,
  ],
  order: [
    (order) => Object.assign(order, { product: 100 * (1 + ((order.n * 7) % 60)) + 1 + (order.n % 60) }),
    "INSERT INTO orders VALUES (:id, :product, 'new')",
  ],
  fulfil: [PAY, "UPDATE products SET stock = stock - 1 WHERE id = :product"],
};

CASES.push(
  ["a large catalogue", CATALOGUE, {}, /share: products.stock fell by 1/],
  ["its stock that falls again", { ...CATALOGUE, repeat: CATALOGUE.fulfil }, DOUBLED, /products.stock fell by 3/],
  ["large tables", AMONG_MANY, {}, /"paid"; parcels gained 1 row.*goods.on_hand fell by 1/s],
  [
    "an old row of a large table that changes again",
    { ...AMONG_MANY, repeat: AMONG_MANY.fulfil.slice(2) },
    DOUBLED,
    /goods.on_hand fell by 3/,
  ],
);
