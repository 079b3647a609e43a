// Users, and their way to Checkout.
import { randomUUID } from "node:crypto";

export const accounts = (app) => ({
  join(email) {
    const session = randomUUID();
    app.put("users", { id: randomUUID(), email, session });
    return session;
  },

  userWith: (session) => session && app.get("SELECT * FROM users WHERE session = ?", session),

  // Stored before Checkout opens, so that every event can find its owner.
  async customerOf(user) {
    if (user.customer) return user.customer;
    const { id } = await app.stripe.customers.create({ email: user.email }, { idempotencyKey: `customer-${user.id}` });
    app.run("UPDATE users SET customer = ? WHERE id = ?", id, user.id);
    return id;
  },

  isLive: (subscription) => ["active", "trialing", "past_due"].includes(subscription.status),
  hadTrial: (subscription) => subscription.trial_end !== null,

  async checkout(user, origin) {
    const customer = await app.customerOf(user);
    // Stripe is asked because the event that began or ended a subscription may not have come yet.
    const { data: earlier } = await app.stripe.subscriptions.list({ customer, status: "all", limit: 100 });
    if (earlier.some(app.isLive)) return null;
    const trial = app.trialDays > 0 && !earlier.some(app.hadTrial);
    const session = await app.stripe.checkout.sessions.create({
      mode: "subscription",
      customer,
      client_reference_id: user.id,
      line_items: [{ price: "price_team", quantity: 1 }],
      subscription_data: { metadata: { price: "price_team" }, ...(trial && { trial_period_days: app.trialDays }) },
      success_url: `${origin}/me`,
      cancel_url: `${origin}/me`,
    });
    return session.url;
  },
});
