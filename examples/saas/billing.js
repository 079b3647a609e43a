// An event says only that something has changed. What is true now is asked of Stripe.
import { PLANS } from "./accounts.js";

/** Not a proration's, which is `subscription_update`. */
const FOR_A_PERIOD = ["subscription_create", "subscription_cycle"];
const WITHOUT_LOSS = ["won", "warning_closed"];

/** One at a time for each id, or an older answer could be stored after a newer one. With several processes, lock a row. */
function inTurns() {
  const last = new Map();
  return (id, work) => {
    const turn = (last.get(id) ?? Promise.resolve()).then(work, work);
    last.set(id, turn);
    return turn.finally(() => last.get(id) === turn && last.delete(id));
  };
}

export function billing(stripe, accounts) {
  const inTurn = inTurns();

  const syncSubscription = (id) =>
    inTurn(id, async () => accounts.saveSubscription(await stripe.subscriptions.retrieve(id)));

  /** A paid invoice never changes, so the event's own copy will do. */
  function grantFor(invoice) {
    // A trial's line costs nothing. The line has the period that was bought, and the invoice has the one before.
    const line = invoice.lines.data.find(
      ({ amount, parent }) => amount > 0 && parent?.subscription_item_details?.proration === false,
    );
    const plan = PLANS[line?.pricing.price_details.price];
    if (plan && FOR_A_PERIOD.includes(invoice.billing_reason)) accounts.grant(invoice, plan.credits, line.period.end);
  }

  /** A period's credits are taken back while its money is gone. */
  const syncReversal = (payment_intent) =>
    inTurn(payment_intent, async () => {
      const [payments, charges, disputes] = await Promise.all([
        stripe.invoicePayments.list({ payment: { type: "payment_intent", payment_intent } }),
        stripe.charges.list({ payment_intent }),
        stripe.disputes.list({ payment_intent }),
      ]);
      const isReversed =
        charges.data.some(({ refunded }) => refunded) ||
        disputes.data.some(({ status }) => !WITHOUT_LOSS.includes(status));
      for (const { invoice } of payments.data) accounts.setReversed(invoice, isReversed);
    });

  return {
    async checkoutUrl(user, origin) {
      // Stored before the checkout opens, so that every event can find its user.
      const customer =
        user.customer ?? (await stripe.customers.create({ email: user.email }, { idempotencyKey: user.session })).id;
      accounts.setCustomer(user, customer);
      const session = await stripe.checkout.sessions.create({
        mode: "subscription",
        customer,
        line_items: [{ price: "price_team", quantity: 1 }],
        success_url: `${origin}/me`,
      });
      return session.url;
    },

    async handle({ type, data: { object } }) {
      if (type.startsWith("customer.subscription.")) await syncSubscription(object.id);
      else if (type === "invoice.paid") grantFor(object);
      else if (type === "charge.refunded" || type.startsWith("charge.dispute."))
        await syncReversal(object.payment_intent);
    },
  };
}
