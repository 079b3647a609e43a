import { bug, config, stripe } from "./config.js";
import { get, run } from "./db.js";
import { inTurn } from "./queue.js";

const ended = ({ status }) => ["canceled", "incomplete_expired"].includes(status);
const items = [{ price: "price_team", quantity: 1 }];
const expand = ["latest_invoice.confirmation_secret", "pending_setup_intent"];

// Saved before anything is sold, so that every later event can find its member.
async function newCustomer(user, options) {
  const { id } = await stripe.customers.create({ email: user.email, metadata: { user_id: user.id } }, options);
  run("UPDATE users SET stripe_customer_id = ? WHERE id = ?", id, user.id);
  return id;
}

async function byCheckout(customer, trial, origin) {
  // Two open pages could both be paid.
  const open = await stripe.checkout.sessions.list({ customer, status: "open" });
  const session =
    open.data[0] ??
    (await stripe.checkout.sessions.create({
      mode: "subscription",
      customer,
      line_items: items,
      subscription_data: trial,
      success_url: `${origin}/me`,
      cancel_url: `${origin}/me`,
    }));
  return { url: session.url };
}

async function byApi(customer, trial, unfinished) {
  const subscription = unfinished
    ? await stripe.subscriptions.retrieve(unfinished.id, { expand })
    : await stripe.subscriptions.create({
        customer,
        items,
        payment_behavior: "default_incomplete",
        payment_settings: { save_default_payment_method: "on_subscription" },
        ...trial,
        expand,
      });
  // A trial has nothing to pay yet, only a card to save.
  const intent = subscription.pending_setup_intent ?? subscription.latest_invoice.confirmation_secret;
  return { subscription: subscription.id, client_secret: intent?.client_secret ?? null };
}

/** What the browser needs in order to pay, or null for someone who already subscribes. */
export function upgrade(userId, origin) {
  return inTurn(userId, async () => {
    const user = get("SELECT * FROM users WHERE id = ?", userId);
    let customer = user.stripe_customer_id ?? (await newCustomer(user, { idempotencyKey: `customer-${user.id}` }));

    // Our own table may be behind, and a second subscription would bill twice.
    const { data: history } = await stripe.subscriptions.list({ customer, status: "all", limit: 100 });
    const running = history.filter((subscription) => !ended(subscription));
    if (running.some(({ status }) => !["incomplete", "unpaid", "paused"].includes(status))) return null;
    const unfinished = running.find(({ status }) => status === "incomplete");
    for (const stalled of running) {
      if (stalled !== unfinished) await stripe.subscriptions.cancel(stalled.id);
    }
    if (bug("customer-replaced") && history.length > 0 && !unfinished) customer = await newCustomer(user);

    const trial = config.trialDays > 0 && history.length === 0 ? { trial_period_days: config.trialDays } : undefined;
    return config.signup === "api" ? byApi(customer, trial, unfinished) : byCheckout(customer, trial, origin);
  });
}
