// The example shop, made slow or faulty in the ways that WAYS names. Its /test routes are for a release that can't read a database.
import { createHmac } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { createShop } from "../../../examples/shop/shop.js";
import { isAuthentic } from "../../../examples/shop/signature.js";
import { putOff } from "./later.js";

const { BASE_URL, API_KEY, SECRET, PORT, DATABASE, SLOW_MS, WAYS = "" } = process.env;
const SIGNATURE = "kasera-signature-v1";
const has = (way) => WAYS.split(" ").includes(way);

if (has("slow-start")) await pause(Number(SLOW_MS));
const shop = createShop({ baseUrl: BASE_URL, apiKey: API_KEY, webhookSecret: SECRET, database: DATABASE });
const { db } = shop;

function beforeWebhook(way, work) {
  if (has(way))
    shop.addHook("preHandler", async (request, reply) => request.url === "/webhook" && work(request, reply));
}

beforeWebhook("slow-answer", () => pause(Number(SLOW_MS)));

function signatureOf(body) {
  const time = Math.floor(Date.now() / 1000);
  return `t=${time},v1=${createHmac("sha256", SECRET).update(`${time}.${body}`).digest("hex")}`;
}

/** False if the shop's handler has failed. */
async function fulfil(body, signature = signatureOf(body)) {
  const headers = { [SIGNATURE]: signature, "content-type": "application/json" };
  return (
    (await shop.inject({ method: "POST", url: "/webhook", remoteAddress: "worker", headers, body })).statusCode < 500
  );
}

const atStart = putOff({ db, has, beforeWebhook, fulfil });

beforeWebhook("takes-unsigned", ({ headers, body }) => {
  headers[SIGNATURE] ??= signatureOf(body);
});

beforeWebhook("ships-again", ({ headers, body, ip }) => {
  if (has("worker") && ip !== "worker") return;
  const [, id] = /"payment\.paid".*"payment_request_id":"([^"]+)"/.exec(body) ?? [];
  if (id && isAuthentic(SECRET, headers[SIGNATURE], body))
    db.prepare("INSERT INTO shipments SELECT id FROM orders WHERE payment_id = ? AND paid").run(id);
});

if (has("marks-seen-first")) db.exec("CREATE TABLE IF NOT EXISTS events (id TEXT PRIMARY KEY)");

beforeWebhook("marks-seen-first", ({ headers, body }, reply) => {
  if (!isAuthentic(SECRET, headers[SIGNATURE], body)) return;
  const { changes } = db.prepare("INSERT OR IGNORE INTO events VALUES (?)").run(/"id":"([^"]+)"/.exec(body)?.[1] ?? "");
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Number(SLOW_MS ?? 0));
  return changes === 0 && reply.send("seen");
});

if (has("swallows-errors"))
  shop.addHook("onSend", async ({ url }, reply) => {
    if (url === "/webhook" && reply.statusCode === 500) reply.code(200);
  });

beforeWebhook("worker", ({ headers, body, ip }, reply) => {
  if (ip === "worker" || !isAuthentic(SECRET, headers[SIGNATURE], body)) return;
  db.prepare("INSERT INTO jobs (signature, body) VALUES (?, ?)").run(headers[SIGNATURE], String(body));
  return reply.send("queued");
});

async function workOffJobs() {
  for (const { id, signature, body } of db.prepare("SELECT * FROM jobs ORDER BY id").all()) {
    if (!(await fulfil(body, signature))) return;
    db.prepare("DELETE FROM jobs WHERE id = ?").run(id);
  }
}

if (has("worker")) {
  db.exec("CREATE TABLE IF NOT EXISTS jobs (id INTEGER PRIMARY KEY AUTOINCREMENT, signature TEXT, body TEXT)");
  setInterval(() => workOffJobs().catch(({ message }) => console.error(message)), Number(SLOW_MS));
}

const count = (from, ...values) =>
  db
    .prepare(`SELECT count(*) FROM ${from}`)
    .pluck()
    .get(...values);
shop.get("/test/orders/:id", ({ params: { id } }) => ({
  effects: count("shipments WHERE order_id = ?", id),
  state: count("orders WHERE id = ? AND paid", id) ? "paid" : "unpaid",
}));
shop.get("/test/books", (_, reply) => reply.code(count("shipments") === count("orders WHERE paid") ? 200 : 500).send());
shop.post("/test/database/:way", ({ params }) => db.pragma(`query_only = ${params.way === "down"}`));

await atStart?.();
await shop.listen({ host: "127.0.0.1", port: Number(PORT) });
