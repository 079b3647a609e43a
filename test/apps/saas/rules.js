// What Stripe's objects mean to this service. Each design supplies `app.policy`.
export const DAY = 86_400;
export const now = () => Date.now() / 1000;
export const subscriptionOf = (invoice) => invoice.parent?.subscription_details?.subscription;

const PLANS = { price_team: "team", price_firm: "firm" };

export const rules = (app) => ({
  rowOf(subscription) {
    const [item] = subscription.items.data;
    return {
      id: subscription.id,
      customer: subscription.customer,
      status: subscription.status,
      price: item.price.id,
      started: subscription.start_date,
      trial_end: subscription.trial_end,
      period_start: item.current_period_start,
      period_end: item.current_period_end,
      cancel_at: subscription.cancel_at ?? (subscription.cancel_at_period_end ? item.current_period_end : null),
    };
  },

  saveSubscription(subscription) {
    if (app.isOurs(subscription.customer)) app.put("subscriptions", app.rowOf(subscription));
  },

  // The line decides, not the total: a renewal that a downgrade's credit covers is still a paid period.
  periodLine: (invoice) =>
    invoice.lines.data.find((line) => line.amount > 0 && line.parent?.subscription_item_details?.proration === false),

  saveInvoice(invoice) {
    const line = invoice.status === "paid" && app.isOurs(invoice.customer) && app.periodLine(invoice);
    if (!line) return;
    app.put("grants", {
      invoice: invoice.id,
      customer: invoice.customer,
      subscription: subscriptionOf(invoice),
      period_end: line.period.end,
      paid_at: invoice.status_transitions.paid_at,
    });
  },

  reversalsOf: (grant) =>
    app.all(
      "SELECT r.*, p.amount AS paid FROM payments p JOIN reversals r USING (intent) WHERE p.invoice = ?",
      grant.invoice,
    ),

  isReversed(grant) {
    const reversals = app.reversalsOf(grant);
    const refunds = reversals.filter((r) => r.kind === "refund" && !["failed", "canceled"].includes(r.status));
    const refunded = refunds.reduce((sum, refund) => sum + refund.amount, 0);
    return reversals.some((r) => (r.kind === "refund" ? refunded >= r.paid : app.policy.disputes.includes(r.status)));
  },

  paidUntil: (row) =>
    app.get("SELECT max(period_end) AS at FROM grants WHERE subscription = ?", row.id).at ??
    row.trial_end ??
    row.started,

  // The grace covers a renewal whose events are still on their way. A planned end needs none.
  endOf: (row) => Math.min(row.period_end + app.policy.graceDays * DAY, row.cancel_at ?? Infinity),

  allows(row) {
    if (now() >= app.endOf(row)) return false;
    // Counted from the last paid period, since the period keeps moving while nothing is paid.
    if (row.status === "past_due") return now() < app.paidUntil(row) + app.policy.pastDueDays * DAY;
    return row.status === "active" || row.status === "trialing";
  },

  me({ customer }) {
    const { onReversal } = app.policy;
    const grants = app.all("SELECT * FROM grants WHERE customer = ?", customer);
    const reversed = onReversal === "flag" ? [] : grants.filter((grant) => app.isReversed(grant));
    const suspended = (row) =>
      onReversal === "suspend" &&
      reversed.some((grant) => grant.subscription === row.id && grant.period_end === row.period_end);
    const current = app
      .all("SELECT * FROM subscriptions WHERE customer = ? ORDER BY started DESC", customer)
      .find((row) => app.allows(row) && !suspended(row));
    return { access: Boolean(current), plan: PLANS[current?.price] ?? null, effects: grants.length - reversed.length };
  },
});
