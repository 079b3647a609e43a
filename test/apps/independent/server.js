// A small shop paid through Kasera Pay. It is correct unless BUG names one of the mistakes in bugs.js.
import { createHmac, randomInt, randomUUID, timingSafeEqual } from "node:crypto";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { BUGS } from "./bugs.js";

const { PORT, SECRET = "", DATABASE, GATEWAY_URL = "", GATEWAY_KEY, BUG } = process.env;
if (BUG && !Object.hasOwn(BUGS, BUG)) throw new Error(`Unknown BUG: ${BUG}`);
const bug = (...names) => names.includes(BUG);

const TOLERANCE_SECONDS = 300;
const MAX_BODY_BYTES = 1024 * 1024;
const API_TIMEOUT_MS = 4000;
const DATABASE_LATENCY_MS = 3;
const OUTCOMES = new Map([
  ["payment.paid", "paid"],
  ["payment.expired", "expired"],
  ["payment.failed", "failed"],
]);
// These shops believe the event and never ask the API; a lookup would hide their mistake.
const TRUSTS_EVENT = bug("signature-optional", "signature-prefix", "empty-secret", "failed-counts-as-paid");

const sqlite = new Database(DATABASE);
sqlite.pragma("journal_mode = WAL");
sqlite.pragma("synchronous = OFF");
sqlite.exec(`
  CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, amount INTEGER NOT NULL, status TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS events (id TEXT PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS payments (id TEXT, order_id TEXT, amount INTEGER, status TEXT, PRIMARY KEY (id, order_id));
  CREATE TABLE IF NOT EXISTS shipments (id INTEGER PRIMARY KEY, order_id TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS revenue (id INTEGER PRIMARY KEY, order_id TEXT NOT NULL, amount INTEGER NOT NULL);
`);
const sql = {
  addOrder: sqlite.prepare("INSERT INTO orders VALUES (?, ?, 'awaiting_payment')"),
  order: sqlite.prepare("SELECT * FROM orders WHERE id = ?"),
  setStatus: sqlite.prepare("UPDATE orders SET status = ? WHERE id = ?"),
  event: sqlite.prepare("SELECT 1 FROM events WHERE id = ?"),
  addEvent: sqlite.prepare("INSERT OR IGNORE INTO events VALUES (?)"),
  addPayment: sqlite.prepare("INSERT OR IGNORE INTO payments VALUES (?, ?, ?, ?)"),
  ship: sqlite.prepare("INSERT INTO shipments (order_id) VALUES (?)"),
  shipments: sqlite.prepare("SELECT count(*) FROM shipments WHERE order_id = ?").pluck(),
  book: sqlite.prepare("INSERT INTO revenue (order_id, amount) VALUES (?, ?)"),
  books: sqlite.prepare(`SELECT
    (SELECT total(amount) FROM revenue) AS revenue,
    (SELECT total(amount) FROM orders WHERE status = 'paid') AS sold,
    (SELECT total(amount) FROM shipments JOIN orders ON orders.id = order_id) AS shipped`),
};

let databaseUp = true;

// One round trip to a database server: `work` is one transaction, with latency on the way there and back.
async function query(work) {
  await sleep(DATABASE_LATENCY_MS);
  if (!databaseUp) throw new Error("database is unavailable");
  const result = sqlite.transaction(work).immediate();
  await sleep(DATABASE_LATENCY_MS);
  return result;
}

const locks = new Map();

async function withLock(key, work) {
  const turn = (locks.get(key) ?? Promise.resolve()).then(work, work);
  locks.set(key, turn);
  try {
    return await turn;
  } finally {
    if (locks.get(key) === turn) locks.delete(key);
  }
}

function sameDigest(given, expected) {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  if (bug("signature-prefix")) {
    const length = Math.min(a.length, b.length);
    return timingSafeEqual(a.subarray(0, length), b.subarray(0, length));
  }
  return a.length === b.length && timingSafeEqual(a, b);
}

const isFresh = (seconds) => Math.abs(Date.now() / 1000 - seconds) <= TOLERANCE_SECONDS;

function isAuthentic(header, raw) {
  if (bug("lookup-not-bound")) return true;
  if (header === undefined) return bug("signature-optional");
  const parts = header.split(",").map((part) => part.trim());
  const values = (prefix) => parts.filter((part) => part.startsWith(prefix)).map((part) => part.slice(prefix.length));
  const [timestamp = ""] = values("t=");
  if (!/^\d+$/.test(timestamp) || !isFresh(Number(timestamp))) return false;

  const body = bug("body-as-latin1") ? raw.toString("latin1") : raw;
  const expected = createHmac("sha256", SECRET).update(`${timestamp}.`).update(body).digest("hex");
  // There are two signatures for a day after a rotation, and either may be ours.
  const signatures = bug("first-signature-only") ? values("v1=").slice(0, 1) : values("v1=");
  return signatures.some((signature) => sameDigest(signature, expected));
}

// The gateway's own record of a paid event, or null if it pays for nothing here. Throws when a retry could help.
async function confirmPayment(data) {
  if (TRUSTS_EVENT) return { id: data.payment_request_id, amount: data.amount, currency: data.currency };
  const url = `${GATEWAY_URL.replace(/\/+$/, "")}/v1/transactions/${encodeURIComponent(data.payment_request_id)}`;
  const response = await fetch(url, {
    headers: { authorization: `Bearer ${GATEWAY_KEY}` },
    signal: AbortSignal.timeout(API_TIMEOUT_MS),
  });
  const text = await response.text();
  if (!response.ok) {
    if (bug("api-error-means-unpaid")) return null;
    throw new Error(`the gateway answered ${response.status}`);
  }
  const payment = JSON.parse(text);
  // The API may lag behind the event, so a disagreement is worth another attempt.
  if (payment.status !== "succeeded") throw new Error(`the payment is ${payment.status} at the gateway`);
  if (payment.external_id !== data.external_id && !bug("lookup-not-bound")) return null;
  return { id: data.payment_request_id, amount: payment.amount, currency: payment.currency };
}

function paysFor(payment, order) {
  if (payment.currency !== "IDR") return false;
  if (payment.amount !== order.amount && !bug("amount-unchecked")) return false;
  if (bug("second-payment-ships")) return true;
  // Money can still arrive after an expiry or a failure; only "paid" is final.
  return bug("expired-is-final") ? order.status === "awaiting_payment" : order.status !== "paid";
}

async function recordPayment(eventKey, order, payment) {
  const orderId = order.id;
  if (bug("ship-before-commit")) await query(() => paysFor(payment, sql.order.get(orderId)) && sql.ship.run(orderId));

  // The event, the payment and all they cause commit together, so a kill leaves all of it or none.
  const fulfilled = await query(() => {
    // Read again: another payment may have settled the order while we were asking the gateway.
    const accepted = paysFor(payment, bug("stale-order-read") ? order : sql.order.get(orderId));
    sql.addEvent.run(eventKey);
    // Money that buys nothing (a second payment, a wrong amount) is kept on record for the staff to return.
    const { changes } = sql.addPayment.run(payment.id, orderId, payment.amount, accepted ? "applied" : "to_refund");
    if (!accepted || changes === 0) return false;
    sql.setStatus.run("paid", orderId);
    if (!bug("ship-before-commit")) sql.ship.run(orderId);
    if (!bug("revenue-after-commit")) sql.book.run(orderId, payment.amount);
    return true;
  });
  if (fulfilled && bug("revenue-after-commit")) await query(() => sql.book.run(orderId, payment.amount));
}

function recordUnpaid(eventKey, orderId, outcome) {
  return query(() => {
    sql.addEvent.run(eventKey);
    // Events come in any order, and this one may be about an attempt that the buyer abandoned.
    if (sql.order.get(orderId).status !== "paid" || bug("late-expiry-overwrites")) sql.setStatus.run(outcome, orderId);
  });
}

async function processEvent({ id, type, data }) {
  const eventKey = bug("dedupe-by-payment") ? data.payment_request_id : id;
  const orderId = data.external_id;
  const { seen, order } = await query(() => ({ seen: sql.event.get(eventKey), order: sql.order.get(orderId) }));
  // The endpoint gets every payment on the account, so an unknown order is somebody else's.
  if (seen || !order) return;
  if (bug("claim-before-work")) await query(() => sql.addEvent.run(eventKey));

  const outcome = OUTCOMES.get(type);
  const paid = bug("failed-counts-as-paid") ? outcome !== "expired" : outcome === "paid";
  if (!paid) return recordUnpaid(eventKey, orderId, outcome);

  const payment = await confirmPayment(data);
  if (payment) await withLock(orderId, () => recordPayment(eventKey, order, payment));
}

const inFlight = new Set();

async function processUnlessInFlight(event) {
  if (inFlight.has(event.id)) return;
  inFlight.add(event.id);
  await processEvent(event);
  inFlight.delete(event.id);
}

function concernsUs({ id, type, livemode, data }) {
  if (!OUTCOMES.has(type) || livemode !== false) return false;
  return [id, data?.payment_request_id, data?.external_id].every((value) => typeof value === "string" && value !== "");
}

// Null when the body is too large. The rest is still drained, so that the sender gets its answer.
async function readBody(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return size <= MAX_BODY_BYTES ? Buffer.concat(chunks) : null;
}

function parseJson(raw) {
  try {
    return JSON.parse(raw.toString("utf8"));
  } catch {
    return null;
  }
}

async function webhook(request) {
  const raw = await readBody(request);
  if (!raw) return [413, { error: "body too large" }];
  // Anyone can sign with an empty key. A 5xx keeps real events on the ladder until the deploy is fixed.
  if (!SECRET.trim() && !bug("empty-secret")) return [503, { error: "no webhook secret is configured" }];
  if (!isAuthentic(request.headers["kasera-signature-v1"], raw)) return [401, { error: "bad signature" }];

  const event = parseJson(raw);
  if (!event || typeof event !== "object") return [400, { error: "not an event" }];
  if (bug("age-from-created-at") && !isFresh(Date.parse(event.created_at) / 1000)) return [400, { error: "too old" }];
  if (!concernsUs(event)) return [200, { ignored: true }];

  if (bug("ack-before-work")) processEvent(event).catch((error) => console.error(error.message));
  else if (bug("in-flight-leak")) await processUnlessInFlight(event);
  else await processEvent(event);
  return [200, { received: true }];
}

function createOrder() {
  const order = { external_id: `order-${randomUUID()}`, amount: randomInt(50, 900) * 1000, currency: "IDR" };
  sql.addOrder.run(order.external_id, order.amount);
  return [200, order];
}

function showOrder(id) {
  return [200, { effects: sql.shipments.get(id), state: sql.order.get(id)?.status ?? "unknown" }];
}

function showBooks() {
  const books = sql.books.get();
  return [books.revenue === books.shipped && books.sold === books.shipped ? 200 : 500, books];
}

function route(request) {
  const line = `${request.method} ${request.url.split("?")[0]}`;
  if (line === "POST /webhook") return webhook(request);
  if (line === "POST /orders") return createOrder();
  if (line.startsWith("GET /orders/")) return showOrder(line.slice("GET /orders/".length));
  if (line === "GET /books") return showBooks();
  if (line === "POST /database/down" || line === "POST /database/up") {
    databaseUp = line.endsWith("/up");
    return [200, { up: databaseUp }];
  }
  return [404, { error: "not found" }];
}

createServer(async (request, response) => {
  const send = (status, body) => {
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  };
  try {
    send(...(await route(request)));
  } catch (error) {
    // Anything but a 2xx makes the gateway try again.
    console.error(error.message);
    send(503, { error: "try again later" });
  }
}).listen(Number(PORT), "127.0.0.1");
