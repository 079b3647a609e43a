// Ten bugs that are often reported. bugs.js says what each does.
import { DAY, subscriptionOf } from "../rules.js";
import { after, drop, misread, withhold, wrap } from "./wrap.js";

const readsOnlyTheFlag = (app) =>
  misread(app, (subscription, row) => ({ cancel_at: subscription.cancel_at_period_end ? row.period_end : null }));

export const common = {
  "common-1": (app) => wrap(app, "saveVersion", (_sound, event) => app.saveSubscription(event.data.object)),

  "common-2-invoice": (app) =>
    withhold(app, (invoice) => invoice.billing_reason === "subscription_cycle" && !invoice.subscription),

  "common-2-period": (app) =>
    misread(app, (subscription, row) => ({ period_end: subscription.current_period_end ?? row.started + 31 * DAY })),

  "common-3-locks": (app) => {
    app.db.exec("CREATE TABLE IF NOT EXISTS lapsed (subscription TEXT PRIMARY KEY)");
    after(app, "invoice.payment_failed", (invoice) => app.put("lapsed", { subscription: subscriptionOf(invoice) }));
    wrap(app, "allows", (sound, row) => sound(row) && !app.get("SELECT 1 FROM lapsed WHERE subscription = ?", row.id));
  },

  "common-3-cancels": (app) =>
    wrap(app, "handle", async (sound, event) => {
      await sound(event);
      const id = event.type === "invoice.payment_failed" && subscriptionOf(event.data.object);
      if (id && app.get("SELECT 1 FROM subscriptions WHERE id = ? AND status = 'past_due'", id)) {
        await app.stripe.subscriptions.cancel(id);
      }
    }),

  "common-4-flag-only": readsOnlyTheFlag,

  "common-4-never-ends": (app) => {
    readsOnlyTheFlag(app);
    // It trusts the stored date to end a planned cancel, and takes a subscription without one to be renewing.
    drop(app, ({ type, data }) => type === "customer.subscription.deleted" && data.object.cancel_at);
    app.endOf = (row) => row.cancel_at ?? Infinity;
  },

  "common-5": (app) =>
    drop(app, ({ data: { object } }) => {
      const id = object.object === "subscription" ? object.id : subscriptionOf(object);
      return id && !app.get("SELECT 1 FROM subscriptions WHERE id = ?", id);
    }),

  "common-6": (app) => {
    wrap(app, "periodLine", (sound, invoice) => {
      const line = sound(invoice);
      return line && invoice.billing_reason === "subscription_cycle" ? { period: { end: invoice.period_end } } : line;
    });
    wrap(app, "endOf", (sound, row) => sound({ ...row, period_end: app.paidUntil(row) }));
  },

  "common-7-first": (app) =>
    after(app, "checkout.session.completed", ({ id, customer, subscription }) =>
      app.put("grants", { invoice: id, customer, subscription }),
    ),

  "common-7-trial": (app) =>
    wrap(app, "periodLine", (sound, invoice) =>
      invoice.billing_reason === "subscription_create" ? invoice.lines.data[0] : sound(invoice),
    ),

  "common-7-proration": (app) => {
    app.periodLine = (invoice) => invoice.lines.data.findLast((line) => line.amount > 0);
  },

  "common-8": (app) =>
    after(app, "customer.subscription.deleted", ({ customer }) =>
      app.run("UPDATE subscriptions SET status = 'canceled' WHERE customer = ?", customer),
    ),

  "common-9-unpaid": (app) =>
    misread(app, ({ status }) => ({ status: ["unpaid", "incomplete"].includes(status) ? "active" : status })),

  "common-9-after-deleted": (app) =>
    after(app, "invoice.paid", (invoice) =>
      app.run("UPDATE subscriptions SET status = 'active' WHERE id = ?", subscriptionOf(invoice)),
    ),

  "common-10-refunds-ignored": (app) => {
    drop(app, ({ type }) => type.includes("refund"));
    wrap(app, "saveReversal", (sound, reversal) => reversal.object === "dispute" && sound(reversal));
  },

  "common-10-dispute-no-owner": (app) =>
    drop(app, ({ data: { object } }) => object.object === "dispute" && !app.isOurs(object.customer ?? null)),

  "common-10-won-not-undone": (app) => app.policy.disputes.push("won"),
};
