import Database from "better-sqlite3";
import { config } from "./config.js";

// Waiting for a lock blocks the whole process, so give up soon: Stripe will send the event again.
export const db = new Database(config.database, { timeout: 1000 });
db.pragma("journal_mode = WAL");
db.exec(`
  CREATE TABLE IF NOT EXISTS users (
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL,
    stripe_customer_id TEXT UNIQUE,
    created_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
  );
  CREATE TABLE IF NOT EXISTS logins (
    token TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users
  );
  CREATE TABLE IF NOT EXISTS memberships (
    subscription_id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users,
    status TEXT NOT NULL,
    price_id TEXT NOT NULL,
    ending INTEGER NOT NULL,
    started INTEGER NOT NULL,
    last_event_at INTEGER NOT NULL
  );
  CREATE TABLE IF NOT EXISTS credit_grants (
    reference TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users,
    invoice_id TEXT NOT NULL,
    credits INTEGER NOT NULL
  );
  -- Apart from the grants, since a refund can be heard of before its payment.
  CREATE TABLE IF NOT EXISTS reversals (
    invoice_id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users,
    reason TEXT NOT NULL
  );
  CREATE TABLE IF NOT EXISTS stripe_events (
    id TEXT PRIMARY KEY,
    type TEXT NOT NULL,
    object_id TEXT,
    user_id TEXT REFERENCES users,
    received_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
  );
`);

export const get = (sql, ...values) => db.prepare(sql).get(...values);
export const all = (sql, ...values) => db.prepare(sql).all(...values);
export const run = (sql, ...values) => db.prepare(sql).run(...values);
export const atomically = (work) => db.transaction(work).immediate();
