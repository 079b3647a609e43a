import { existsSync, rmSync, writeFileSync } from "node:fs";
import Database from "better-sqlite3";

const { DATABASE } = process.env;
export const OPENING_STOCK = 1_000_000;

const db = new Database(DATABASE);
db.pragma("journal_mode = WAL");
db.pragma("synchronous = OFF");
db.exec(`
  CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, amount INTEGER, currency TEXT, state TEXT);
  CREATE TABLE IF NOT EXISTS events (id TEXT PRIMARY KEY, copies INTEGER DEFAULT 1);
  CREATE TABLE IF NOT EXISTS reservations (order_id TEXT PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS backorders (order_id TEXT PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS shipments (order_id TEXT, amount INTEGER);
  CREATE TABLE IF NOT EXISTS totals (id INTEGER PRIMARY KEY, shelf INTEGER, revenue INTEGER);
  INSERT OR IGNORE INTO totals VALUES (1, ${OPENING_STOCK}, 0);
`);

export const one = (sql, ...values) => db.prepare(sql).get(...values);
export const all = (sql, ...values) => db.prepare(sql).all(...values);
/** Says whether the statement changed a row. */
export const change = (sql, ...values) => db.prepare(sql).run(...values).changes > 0;
/** For the test hooks, which have to work during an outage too. */
export const atomically = (work) => db.transaction(work)();

// An outage is a file, because restarting a shop doesn't mend its database.
const OUTAGE = `${DATABASE}.down`;
const waiting = [];

export function transact(work) {
  if (existsSync(OUTAGE)) throw new Error("The database is down.");
  return atomically(work);
}

export function transactWhenUp(work) {
  if (existsSync(OUTAGE)) waiting.push(work);
  else atomically(work);
}

export const takeDown = () => writeFileSync(OUTAGE, "");

export function bringUp() {
  rmSync(OUTAGE, { force: true });
  for (const work of waiting.splice(0)) atomically(work);
}
