// Facts are kept under Stripe's ids and put together when they are read. So no event has to wait for another,
// and a repeat changes nothing.
import { randomUUID } from "node:crypto";
import Database from "better-sqlite3";

export const PLANS = {
  price_team: { name: "team", credits: 100 },
  price_firm: { name: "firm", credits: 500 },
};

/** Access goes on while Stripe retries a renewal. That is a choice, and so is the limit. */
const WITH_ACCESS = ["trialing", "active", "past_due"];
const MOST_UNPAID_SECONDS = 21 * 86_400;

export function openAccounts(file = "service.db") {
  // Waiting for a lock stops the whole process, so the wait is short. Stripe sends a refused event again.
  const db = new Database(file, { timeout: 100 });
  db.pragma("journal_mode = WAL");
  db.exec(`
    CREATE TABLE IF NOT EXISTS users (session TEXT PRIMARY KEY, email TEXT NOT NULL, customer TEXT UNIQUE);
    CREATE TABLE IF NOT EXISTS subscriptions (
      id TEXT PRIMARY KEY, customer TEXT NOT NULL, status TEXT NOT NULL, price TEXT NOT NULL, created INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS grants (
      invoice TEXT PRIMARY KEY, customer TEXT NOT NULL, credits INTEGER NOT NULL, paid_until INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS reversals (invoice TEXT PRIMARY KEY);
    CREATE INDEX IF NOT EXISTS subscriptions_by_customer ON subscriptions (customer);
    CREATE INDEX IF NOT EXISTS grants_by_customer ON grants (customer);
  `);
  const run = (sql, ...values) => db.prepare(sql).run(...values);
  const get = (sql, ...values) => db.prepare(sql).get(...values);

  return {
    /** A real service has a login here. */
    join(email) {
      const session = randomUUID();
      run("INSERT INTO users (session, email) VALUES (?, ?)", session, email);
      return session;
    },
    find: (session) => get("SELECT * FROM users WHERE session = ?", session ?? ""),
    setCustomer: ({ session }, customer) => run("UPDATE users SET customer = ? WHERE session = ?", customer, session),

    saveSubscription: ({ id, customer, status, items, created }) =>
      run("REPLACE INTO subscriptions VALUES (?, ?, ?, ?, ?)", id, customer, status, items.data[0].price.id, created),
    grant: ({ id, customer }, credits, paidUntil) =>
      run("INSERT OR IGNORE INTO grants VALUES (?, ?, ?, ?)", id, customer, credits, paidUntil),
    setReversed: (invoice, isReversed) =>
      run(
        isReversed ? "INSERT OR IGNORE INTO reversals VALUES (?)" : "DELETE FROM reversals WHERE invoice = ?",
        invoice,
      ),

    standingOf({ customer }) {
      const { credits, paidUntil } = get(
        `SELECT total(credits) FILTER (WHERE invoice NOT IN reversals) AS credits, max(paid_until) AS paidUntil
         FROM grants WHERE customer = ?`,
        customer,
      );
      const all = db.prepare("SELECT * FROM subscriptions WHERE customer = ? ORDER BY created DESC").all(customer);
      const current = all.find(({ status }) => WITH_ACCESS.includes(status));
      // A period moves on whether or not it is paid for, so the limit counts from the last one that was.
      const isOverdue = current?.status === "past_due" && Date.now() / 1000 > (paidUntil ?? 0) + MOST_UNPAID_SECONDS;
      const plan = isOverdue ? undefined : PLANS[current?.price];
      return { access: plan !== undefined, plan: plan?.name ?? null, credits };
    },
  };
}
