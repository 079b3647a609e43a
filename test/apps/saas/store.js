// Facts are kept under Stripe's ids and joined when read, so a repeat changes nothing and none waits for another.
import Database from "better-sqlite3";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS users (
    id TEXT PRIMARY KEY, email TEXT, session TEXT UNIQUE, customer TEXT UNIQUE, flagged INTEGER DEFAULT 0);
  CREATE TABLE IF NOT EXISTS subscriptions (
    id TEXT PRIMARY KEY, customer TEXT, status TEXT, price TEXT,
    started INTEGER, trial_end INTEGER, period_start INTEGER, period_end INTEGER, cancel_at INTEGER);
  CREATE TABLE IF NOT EXISTS grants (
    invoice TEXT PRIMARY KEY, customer TEXT, subscription TEXT, period_end INTEGER, paid_at INTEGER);
  CREATE TABLE IF NOT EXISTS payments (intent TEXT PRIMARY KEY, invoice TEXT, amount INTEGER);
  CREATE TABLE IF NOT EXISTS reversals (id TEXT PRIMARY KEY, intent TEXT, kind TEXT, status TEXT, amount INTEGER);
  CREATE INDEX IF NOT EXISTS reversals_by_intent ON reversals (intent);
`;

export function openStore(path) {
  // The wait for a lock blocks the whole process, so it is short.
  const db = new Database(path, { timeout: 250 });
  db.pragma("journal_mode = WAL");
  db.exec(SCHEMA);
  const run = (sql, ...values) => db.prepare(sql).run(...values);
  const get = (sql, ...values) => db.prepare(sql).get(...values);
  const all = (sql, ...values) => db.prepare(sql).all(...values);
  const put = (table, row) => {
    const columns = Object.keys(row);
    run(`REPLACE INTO ${table} (${columns}) VALUES (${columns.map((name) => `@${name}`)})`, row);
  };

  return {
    db,
    run,
    get,
    all,
    put,
    isOurs: (customer) => Boolean(get("SELECT 1 FROM users WHERE customer = ?", customer)),
    savePayment: ({ payment, invoice, amount_paid: amount }) => {
      if (payment.payment_intent) put("payments", { intent: payment.payment_intent, invoice, amount });
    },
    saveReversal: ({ id, payment_intent: intent, object: kind, status, amount }) =>
      put("reversals", { id, intent, kind, status, amount }),
  };
}
