// An event only says what to look at. The state comes from Stripe.
import { subscriptionOf } from "../rules.js";

export function asks(app) {
  const { stripe } = app;
  const queues = new Map();

  return {
    // Access lasts through Stripe's retries. A dispute takes the credits when it opens, as it does the money.
    policy: {
      graceDays: 2,
      pastDueDays: 21,
      disputes: ["needs_response", "under_review", "lost"],
      onReversal: "take-credits",
    },

    // One fetch and write at a time for each object, or a slow answer could overwrite a newer one.
    async inTurn(key, work) {
      const turn = (queues.get(key) ?? Promise.resolve()).then(work, work);
      queues.set(key, turn);
      try {
        await turn;
      } finally {
        if (queues.get(key) === turn) queues.delete(key);
      }
    },

    syncSubscription: (id) => app.inTurn(id, async () => app.saveSubscription(await stripe.subscriptions.retrieve(id))),

    // A dispute names no customer and a charge no invoice, so the way to the owner is the invoice's payment.
    syncReversals: (intent) =>
      app.inTurn(intent, async () => {
        const payment = { type: "payment_intent", payment_intent: intent };
        const [paid] = (await stripe.invoicePayments.list({ payment })).data;
        if (!paid) return;
        const refunds = await stripe.refunds.list({ payment_intent: intent, limit: 100 });
        const disputes = await stripe.disputes.list({ payment_intent: intent, limit: 100 });
        app.db.transaction(() => {
          app.savePayment(paid);
          for (const reversal of [...refunds.data, ...disputes.data]) app.saveReversal(reversal);
        })();
      }),

    async handle({ type, data: { object } }) {
      if (/^(refund\.|charge\.refund|charge\.dispute\.)/.test(type)) {
        if (object.payment_intent) await app.syncReversals(object.payment_intent);
      } else if (!app.isOurs(object.customer ?? null)) {
        return;
      } else if (type.startsWith("customer.subscription.")) {
        await app.syncSubscription(object.id);
      } else if (type === "checkout.session.completed" && object.subscription) {
        await app.syncSubscription(object.subscription);
      } else if (["invoice.paid", "invoice.payment_failed"].includes(type) && subscriptionOf(object)) {
        await app.syncSubscription(subscriptionOf(object));
        app.saveInvoice(await stripe.invoices.retrieve(object.id));
      }
    },

    receive: (event) => app.handle(event),
  };
}
