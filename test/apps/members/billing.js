// An event only says what to look at. Each handler asks Stripe how that stands now, and returns
// its writes as a function, so that they are committed together with the event's log entry.
import { bug, PLANS, stripe } from "./config.js";
import { get, run } from "./db.js";

export async function subscriptionChanged(event, user) {
  let subscription = event.data.object;
  if (bug("same-second-dropped")) {
    const row = get("SELECT last_event_at FROM memberships WHERE subscription_id = ?", subscription.id);
    if (row && event.created <= row.last_event_at) return;
  } else {
    subscription = await stripe.subscriptions.retrieve(subscription.id);
  }
  return () =>
    run(
      "INSERT OR REPLACE INTO memberships VALUES (?, ?, ?, ?, ?, ?, ?)",
      subscription.id,
      user.id,
      subscription.status,
      subscription.items.data[0].price.id,
      Number(Boolean(subscription.cancel_at || subscription.cancel_at_period_end)),
      subscription.created,
      event.created,
    );
}

// A proration buys no new period, and a trial's line is for nothing.
const buysPeriod = (line) => line.parent?.subscription_item_details?.proration === false && line.amount > 0;

async function creditsFor(invoice, subscriptionId) {
  if (bug("balance-is-not-payment") && invoice.amount_paid === 0) return 0;
  const lines = invoice.lines.has_more
    ? await stripe.invoices.listLineItems(invoice.id).autoPagingToArray({ limit: 1000 })
    : invoice.lines.data;
  const line = (bug("first-line-only") ? lines.slice(0, 1) : lines).find(buysPeriod);
  if (!line) return 0;
  const price = bug("credits-of-todays-plan")
    ? (await stripe.subscriptions.retrieve(subscriptionId)).items.data[0].price.id
    : line.pricing.price_details.price;
  return PLANS[price]?.credits ?? 0;
}

function grantReference(event, invoice, user) {
  if (bug("both-paid-events")) return event.id;
  if (bug("one-grant-a-month")) {
    return `${user.id}:${new Date(invoice.status_transitions.paid_at * 1000).toISOString().slice(0, 7)}`;
  }
  return invoice.id;
}

export async function invoicePaid(event, user) {
  // Fetched, because the event has the endpoint's API version and not the SDK's.
  const invoice = await stripe.invoices.retrieve(event.data.object.id);
  const subscriptionId = invoice.parent?.subscription_details?.subscription;
  if (!subscriptionId || invoice.status !== "paid") return;
  const credits = await creditsFor(invoice, subscriptionId);
  return () => {
    if (credits === 0) return;
    const reference = grantReference(event, invoice, user);
    run("INSERT OR IGNORE INTO credit_grants VALUES (?, ?, ?, ?)", reference, user.id, invoice.id, credits);
    if (bug("payment-reactivates")) {
      run("UPDATE memberships SET status = 'active' WHERE subscription_id = ?", subscriptionId);
    }
  };
}

async function reversalOf(charge) {
  if (bug("partial-refund-takes-all") ? charge.amount_refunded > 0 : charge.refunded) return "refund";
  // The money leaves when a dispute opens. An inquiry (warning_*) takes none.
  const withdrawn = ["needs_response", "under_review"];
  if (!bug("closed-means-won")) withdrawn.push("lost");
  const disputes = await stripe.disputes.list({ charge: charge.id });
  return disputes.data.some(({ status }) => withdrawn.includes(status)) ? "dispute" : null;
}

// Takes back the period's credits, or returns them. Access goes on following the subscription.
export async function moneyMoved(event, user) {
  const { object } = event.data;
  const charge = await stripe.charges.retrieve(object.object === "charge" ? object.id : object.charge);
  if (!charge.payment_intent) return;
  const payments = await stripe.invoicePayments.list({
    payment: { type: "payment_intent", payment_intent: charge.payment_intent },
  });
  const invoiceId = payments.data[0]?.invoice;
  if (!invoiceId) return;
  const reason = await reversalOf(charge);
  return () =>
    reason
      ? run("INSERT OR REPLACE INTO reversals VALUES (?, ?, ?)", invoiceId, user.id, reason)
      : run("DELETE FROM reversals WHERE invoice_id = ?", invoiceId);
}
