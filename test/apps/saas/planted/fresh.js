// Bugs beyond the common ten. bugs.js says what each does.
import { setTimeout as sleep } from "node:timers/promises";
import { DAY } from "../rules.js";
import { drop, misread, withhold, wrap } from "./wrap.js";

export const fresh = {
  "cancel-request-ends-access": (app) =>
    misread(app, (subscription) => ({ cancel_at: subscription.canceled_at ?? null })),

  "undone-cancel-sticks": (app) =>
    misread(app, (_subscription, row, stored) => ({ cancel_at: row.cancel_at ?? stored?.cancel_at ?? null })),

  "plan-from-checkout-metadata": (app) => misread(app, ({ metadata }) => ({ price: metadata.price ?? null })),

  "month-is-four-weeks": (app) => {
    app.endOf = (row) => Math.min(row.period_start + 28 * DAY, row.cancel_at ?? Infinity);
  },

  "credits-before-payment": (app) => {
    wrap(app, "handle", (sound, event) => {
      const { object } = event.data;
      return event.type === "invoice.finalized" ? app.saveInvoice({ ...object, status: "paid" }) : sound(event);
    });
  },

  "first-line-only": (app) =>
    wrap(app, "periodLine", (sound, invoice) => sound({ ...invoice, lines: { data: invoice.lines.data.slice(0, 1) } })),

  "balance-paid-renewal-skipped": (app) => withhold(app, (invoice) => invoice.amount_paid === 0),

  "credit-cooldown": (app) =>
    withhold(app, ({ customer, status_transitions: { paid_at } }) =>
      app.get("SELECT 1 FROM grants WHERE customer = ? AND abs(paid_at - ?) < ?", customer, paid_at, 27 * DAY),
    ),

  "late-invoice-dropped-as-stale": (app) =>
    drop(app, ({ type, created, data }) => {
      const newer = `SELECT 1 FROM versions WHERE event ->> '$.data.object.customer' = ? AND event ->> '$.created' > ?`;
      return type === "invoice.paid" && app.get(newer, data.object.customer, created);
    }),

  "same-second-update-lost": (app) => {
    app.newest = (events) => events.reduce((kept, event) => (event.created > kept.created ? event : kept));
  },

  "partial-refund-takes-all": (app) =>
    wrap(app, "isReversed", (sound, grant) => sound(grant) || app.reversalsOf(grant).some((r) => r.kind === "refund")),

  "trial-every-time": (app) => {
    app.hadTrial = (subscription) => subscription.status === "trialing";
  },

  "trial-warning-ends-trial": (app) => {
    app.db.exec("CREATE TABLE IF NOT EXISTS trials_over (id TEXT PRIMARY KEY)");
    wrap(app, "handle", (sound, event) => {
      if (event.type.endsWith(".trial_will_end")) app.put("trials_over", { id: event.data.object.id });
      return sound(event);
    });
    const over = (row) => row.status === "trialing" && app.get("SELECT 1 FROM trials_over WHERE id = ?", row.id);
    wrap(app, "allows", (sound, row) => sound(row) && !over(row));
  },

  "second-subscription-while-past-due": (app) =>
    wrap(app, "isLive", (sound, subscription) => sound(subscription) && subscription.status !== "past_due"),

  "draft-invoice-crashes": (app) =>
    wrap(app, "handle", (sound, event) => {
      // A draft has no number yet.
      if (event.type === "invoice.created") console.log(`Invoice ${event.data.object.number.toUpperCase()}`);
      return sound(event);
    }),

  "seen-before-done": (app) => {
    app.db.exec("CREATE TABLE IF NOT EXISTS seen (id TEXT PRIMARY KEY)");
    drop(app, ({ id }) => app.run("INSERT OR IGNORE INTO seen VALUES (?)", id).changes === 0);
  },

  "inbox-in-memory": (app) => {
    const queue = new Map();
    app.receive = (event) => queue.set(event.id, event);
    app.waiting = () => [...queue.values()];
    app.finish = (event) => queue.delete(event.id);
    // The time that a real job takes to start.
    wrap(app, "process", (sound, event) => sleep(10).then(() => sound(event)));
  },
};
