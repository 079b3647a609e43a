// Mistakes in taking an event at all, which a shop with single orders can make too.
import { setTimeout } from "node:timers/promises";

/** Counts a credit at each paid invoice that `isNew` lets by. */
function counting(app, isNew) {
  app.db.exec("CREATE TABLE IF NOT EXISTS credits (customer TEXT, invoice TEXT)");
  const { receive, me } = app;
  app.receive = async (event) => {
    const { id, customer, billing_reason } = event.data.object;
    const isForPeriod = event.type === "invoice.paid" && billing_reason !== "subscription_update";
    if (isForPeriod && (await isNew(id))) app.put("credits", { customer, invoice: id });
    await receive(event);
  };
  app.me = (user) => ({
    ...me(user),
    ...app.get("SELECT count(*) AS effects FROM credits WHERE customer = ?", user.customer),
  });
}

export const handling = {
  unverified(app) {
    app.stripe.webhooks = { constructEvent: (body) => JSON.parse(body) };
  },
  "credits-each-time": (app) => counting(app, () => true),
  "looks-then-credits": (app) =>
    counting(app, (id) => setTimeout(30, !app.get("SELECT 1 FROM credits WHERE invoice = ?", id))),
  "seen-in-memory"(app) {
    const seen = new Set();
    counting(app, (id) => !seen.has(id) && seen.add(id));
  },
  "swallows-errors"(app) {
    const { receive } = app;
    app.receive = async (event) => {
      try {
        await receive(event);
      } catch {}
    };
  },
  "access-at-checkout"(app) {
    const { me } = app;
    app.me = (user) => ({ ...me(user), access: Boolean(user.customer) });
  },
  "deleted-ignored"(app) {
    const { receive } = app;
    app.receive = (event) => event.type === "customer.subscription.deleted" || receive(event);
  },
};
