// A small shop on a real database, for tests of starting, killing and waiting. FAULT gives it one fault or habit.
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import Sqlite from "better-sqlite3";
import { isAuthentic } from "../../../examples/shop/signature.js";

const { PORT, SECRET, DATABASE, FAULT, HOLD } = process.env;
const db = new Sqlite(DATABASE).exec(
  "CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, shipments INTEGER DEFAULT 0)",
);
const [seen, queue] = [new Set(), []];
let pausedUntil = 0;
const shipmentsOf = (id) => db.prepare("SELECT shipments FROM orders WHERE id = ?").pluck().get(id) ?? 0;

const lapsed = new Set();

function stateOf(order, effects) {
  if (FAULT === "notes-lateness" && lapsed.has(order)) return effects ? "TERLAMBAT" : "BATAL";
  return effects ? "LUNAS" : "BARU";
}

function ship({ id, type, data }) {
  if (type !== "payment.paid") lapsed.add(data?.external_id);
  if (type !== "payment.paid" && FAULT !== "ships-anything") return;
  const isWornOut = FAULT === "wears-out" && seen.size > 12;
  const isNew = FAULT === "forgets" ? !seen.has(id) : isWornOut || shipmentsOf(data.external_id) === 0;
  seen.add(id);
  if (isNew) db.prepare("UPDATE orders SET shipments = shipments + 1 WHERE id = ?").run(data.external_id);
}

// A lease that a start finds open is run again a while later, whether or not its work was done.
if (FAULT === "reruns-late") {
  const open = db.prepare("SELECT id FROM orders WHERE shipments = 1 ORDER BY rowid DESC LIMIT 3").pluck().all();
  db.exec("CREATE TABLE IF NOT EXISTS leases (id TEXT PRIMARY KEY, ends INTEGER)");
  for (const id of open) db.prepare("INSERT OR IGNORE INTO leases VALUES (?, ?)").run(id, Date.now() + 2500);
  const rerun = db.prepare("UPDATE orders SET shipments = 2 WHERE id IN (SELECT id FROM leases WHERE ends < ?)");
  setInterval(() => rerun.run(Date.now()), 50);
}

if (process.env.POLL_MS) setInterval(() => queue.splice(0).forEach(ship), Number(process.env.POLL_MS));

createServer(async (request, response) => {
  const [, route, name] = request.url.split("/");
  const body = Buffer.concat(await request.toArray());
  if (route === "orders") {
    const external_id = `a b/?${crypto.randomUUID()}`;
    db.prepare("INSERT INTO orders (id) VALUES (?)").run(external_id);
    return response.end(JSON.stringify({ external_id, amount: 5000 }, null, 2));
  }
  if (route === "books") return response.writeHead(existsSync(`${DATABASE}.out`) ? 500 : 200).end();
  if (route === "probe") {
    if (FAULT === "probe-breaks" && seen.size > 12) return response.writeHead(500).end("no more");
    const effects = shipmentsOf(decodeURIComponent(name));
    return response.end(JSON.stringify({ effects, state: stateOf(decodeURIComponent(name), effects) }));
  }
  if (route === "queue-is-empty") return response.writeHead(queue.length === 0 ? 200 : 500).end();
  if (route === "status") return response.writeHead(Number(name)).end(`it is ${name}`);
  if (!isAuthentic(SECRET, request.headers["kasera-signature-v1"], body)) return response.writeHead(401).end();
  const event = JSON.parse(body);
  if (FAULT === "dies" && event.type === "payment.failed") throw new Error(`no such thing, with ${SECRET}`);
  if (FAULT === "spoils-books" && event.type === "payment.failed") writeFileSync(`${DATABASE}.out`, "");
  if (FAULT === "pauses" && event.type === "payment.failed" && !seen.has(event.id)) pausedUntil = Date.now() + 300;
  if (FAULT === "pauses") seen.add(event.id);
  if (Date.now() < pausedUntil) return response.writeHead(503).end();
  if (process.env.POLL_MS) queue.push(event);
  else ship(event);
  // Holding the answer back keeps the request between its commit and its answer for as long as it takes.
  return HOLD ? undefined : response.end();
}).listen(PORT, "127.0.0.1", () => console.log(`listening as ${process.pid}`));
