import { setTimeout as sleep } from "node:timers/promises";
import nodemailer from "nodemailer";
import { Op } from "sequelize";
import { Audit, Cart, Coffee, Customer, db, Mail, Order, OrderLine, StripeEvent } from "./models.js";

const { BUG, SMTP_URL, STRIPE_SECRET_KEY = "" } = process.env;
const LIVE = STRIPE_SECRET_KEY.startsWith("sk_live_");
const COMPLETED = ["checkout.session.completed", "checkout.session.async_payment_succeeded"];
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const smtp = nodemailer.createTransport(SMTP_URL || { jsonTransport: true });

const addTakings = (cents, transaction) =>
  db.query(
    `INSERT INTO billing.daily_takings AS t VALUES (current_date, :cents)
     ON CONFLICT (day) DO UPDATE SET cents = t.cents + excluded.cents`,
    { replacements: { cents }, transaction },
  );

const addBeans = (cart, transaction) =>
  Customer.increment({ beans: Math.floor(cart.totalCents / 100) }, { where: { id: cart.customerId }, transaction });

async function queueReceipt(cart, order, transaction) {
  const { email } = await Customer.findByPk(cart.customerId, { transaction });
  const message = {
    from: "hello@roastery.example",
    to: email,
    subject: `Your order no. ${order.number}`,
    text: `Thank you. We have received ${(order.totalCents / 100).toFixed(2)} EUR, and roast tomorrow.`,
  };
  if (BUG === "mail-blocks-order") await smtp.sendMail(message);
  else await Mail.create({ message }, { transaction });
}

async function placeOrder(cart, checkout, transaction) {
  const { id: cartId, customerId, totalCents } = cart;
  const payment = { status: "paid", intent: checkout.payment_intent };
  const order = await Order.create({ cartId, customerId, totalCents, payment }, { transaction });
  await addBeans(cart, BUG === "beans-outside-transaction" ? null : transaction);
  for (const { coffeeId, quantity } of cart.lines) {
    await OrderLine.create({ orderId: order.id, coffeeId, quantity }, { transaction });
    const coffee = await Coffee.findByPk(coffeeId, { transaction });
    if (BUG === "stock-saved-whole") await coffee.update({ bags: coffee.bags - quantity }, { transaction });
    else await coffee.decrement({ bags: quantity }, { transaction });
  }
  await addTakings(totalCents, transaction);
  await queueReceipt(cart, order, transaction);
}

async function apply({ type, livemode, data }, transaction) {
  const checkout = data?.object;
  const id = checkout?.client_reference_id;
  if (!type.startsWith("checkout.session.") || livemode !== LIVE) return "ignored";
  // The lock on the cart is what keeps two events from both placing its order.
  const cart = typeof id === "string" && UUID.test(id) && (await Cart.findByPk(id, { transaction, lock: true }));
  if (!cart) return "not ours";
  await cart.update({ lastStripeEvent: type }, { transaction });
  const order = await Order.findOne({ where: { cartId: id }, transaction });

  if (!COMPLETED.includes(type) || checkout.payment_status !== "paid") {
    if (BUG === "unpaid-in-takings" && COMPLETED.includes(type)) await addTakings(cart.totalCents, transaction);
    if (BUG === "late-event-overwrites") {
      await order?.update({ payment: { ...order.payment, status: checkout.payment_status } }, { transaction });
    }
    return "not paid";
  }
  let outcome = "ordered";
  if (checkout.amount_total !== cart.totalCents || checkout.currency !== cart.currency) outcome = "wrong amount";
  else if (order?.payment.intent === checkout.payment_intent) outcome = "repeat";
  else if (order && BUG !== "order-per-payment") outcome = "refund due";

  if (outcome === "ordered") await placeOrder(cart, checkout, transaction);
  if (outcome === "repeat" && BUG === "receipt-per-event") await queueReceipt(cart, order, transaction);
  await Audit.create({ subject: `cart:${id}`, action: outcome, detail: { checkout: checkout.id } }, { transaction });
  return outcome;
}

async function handleEvent({ id, payload }) {
  const where = { id, outcome: null };
  if (BUG === "claimed-and-forgotten") {
    await StripeEvent.update({ outcome: "taken" }, { where });
    where.outcome = "taken";
  }
  await db.transaction(async (transaction) => {
    const row = await StripeEvent.findOne({ where, transaction, lock: true, skipLocked: true });
    await row?.update({ outcome: await apply(payload, transaction) }, { transaction });
  });
}

async function postpone(row, error) {
  console.error(`${row.constructor.name} ${row.id}: ${error.message}`);
  const attempts = row.attempts + 1;
  await row.update({ attempts, runAt: new Date(Date.now() + Math.min(attempts * 100, 1000)) });
  if (BUG === "mail-blocks-order" && !error.name.startsWith("Sequelize")) await row.update({ outcome: "failed" });
}

async function poll(model, where, work) {
  for (;;) {
    try {
      const due = { ...where, runAt: { [Op.lte]: new Date() } };
      const rows = await model.findAll({ where: due, order: ["runAt"], limit: 6 });
      await Promise.allSettled(rows.map((row) => work(row).catch((error) => postpone(row, error))));
      if (rows.length > 0) continue;
    } catch (error) {
      console.error(`${model.name}: ${error.message}`);
    }
    await sleep(80);
  }
}

export function startWorkers() {
  void poll(StripeEvent, { outcome: null }, handleEvent);
  void poll(Mail, {}, async (mail) => {
    await smtp.sendMail({ ...mail.message, messageId: `<mail-${mail.id}@roastery.example>` });
    await mail.destroy();
  });
}
