import { setTimeout as latency } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { bug } from "./bugs.js";

export const PRICE = 80_000;
export const server = { isDown: false };
export const db = new Sqlite(process.env.DATABASE).exec(`
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = OFF;
  CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, state TEXT DEFAULT 'open', effects INTEGER DEFAULT 0);
  CREATE TABLE IF NOT EXISTS seen (id TEXT PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS jobs (number INTEGER PRIMARY KEY AUTOINCREMENT, event TEXT);
  CREATE TABLE IF NOT EXISTS till AS SELECT 0 AS total;
`);

export const run = (sql, ...values) => db.prepare(sql).run(...values).changes;
export const orderOf = (id) => db.prepare("SELECT state, effects FROM orders WHERE id = ?").get(String(id));
export const total = () => db.prepare("SELECT total FROM till").pluck().get();
export const isFirstSight = (id) => run("INSERT OR IGNORE INTO seen VALUES (?)", id) > 0;

/** One transaction on a database that is a few milliseconds away. */
export async function transaction(work) {
  await latency(4);
  if (server.isDown) throw new Error("The database is away.");
  const result = db.transaction(work)();
  await latency(4);
  return result;
}

export function ship(id, { isGuarded = true, till } = {}) {
  if (isGuarded && orderOf(id).effects > 0) return;
  run("UPDATE orders SET state = 'paid', effects = effects + 1 WHERE id = ?", id);
  run("UPDATE till SET total = ?", (till ?? total()) + PRICE);
}

export function lapse(id, type) {
  if (bug("failure-takes-goods-back") && type === "payment.failed")
    run("UPDATE orders SET effects = 0 WHERE id = ?", id);
  if (orderOf(id).effects === 0 || (bug("expiry-overwrites-state") && type === "payment.expired"))
    run("UPDATE orders SET state = 'lapsed' WHERE id = ?", id);
}
