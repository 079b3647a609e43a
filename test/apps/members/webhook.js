import { invoicePaid, moneyMoved, subscriptionChanged } from "./billing.js";
import { bug, stripe } from "./config.js";
import { atomically, get, run } from "./db.js";
import { inTurn } from "./queue.js";

const HANDLERS = {
  "customer.subscription.created": subscriptionChanged,
  "customer.subscription.updated": subscriptionChanged,
  "customer.subscription.paused": subscriptionChanged,
  "customer.subscription.resumed": subscriptionChanged,
  "customer.subscription.deleted": subscriptionChanged,
  "invoice.paid": invoicePaid,
  "invoice.payment_succeeded": invoicePaid,
  // Only logged, for support: the subscription's status decides about access.
  "invoice.payment_failed": () => {},
  "charge.refunded": moneyMoved,
  "refund.updated": moneyMoved,
  "refund.failed": moneyMoved,
  "charge.dispute.created": moneyMoved,
  "charge.dispute.updated": moneyMoved,
  "charge.dispute.closed": moneyMoved,
};

async function ownerOf(object) {
  // Disputes and refunds name no customer, only their charge.
  const customer = object.customer ?? (object.charge && (await stripe.charges.retrieve(object.charge)).customer);
  return customer && get("SELECT * FROM users WHERE stripe_customer_id = ?", customer);
}

function seen(event) {
  return bug("seen-by-object")
    ? get("SELECT 1 FROM stripe_events WHERE type = ? AND object_id = ?", event.type, event.data.object.id)
    : get("SELECT 1 FROM stripe_events WHERE id = ?", event.id);
}

function log(event, user) {
  const sql = "INSERT OR IGNORE INTO stripe_events (id, type, object_id, user_id) VALUES (?, ?, ?, ?)";
  run(sql, event.id, event.type, event.data.object.id, user.id);
}

export async function receive(event) {
  const handler = HANDLERS[event.type];
  const user = handler && (await ownerOf(event.data.object));
  // The Stripe account may sell other things, to people who aren't members.
  if (!user) return;
  await inTurn(user.id, async () => {
    if (seen(event)) return;
    if (bug("logged-before-handled")) log(event, user);
    const write = await handler(event, user);
    atomically(() => {
      write?.();
      log(event, user);
    });
  });
}
