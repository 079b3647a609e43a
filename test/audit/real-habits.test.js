// Faults and sound habits of published handlers, and what has to be said of each.
import Stripe from "stripe";
import { expect, test } from "vitest";
import { paymentApi } from "../support/payment-api.js";
import {
  callXendit,
  judgeSmallShop,
  midtransSignatureOf,
  PRICE,
  SECRET,
  stripeAt,
  stripeSession,
} from "../support/small-shop.js";

const saying = (words) => expect.stringMatching(words);

const midtrans =
  ({
    isAuthentic = (body) => body.signature_key === midtransSignatureOf(body),
    paid = ["capture", "settlement"],
  } = {}) =>
  ({ body, ship }) => {
    if (!isAuthentic(body)) return 403;
    if (body.status_code === "200" && paid.includes(body.transaction_status)) ship(body.order_id);
    return 200;
  };

const stripe = (act) => async (request) => {
  const signature = request.headers["stripe-signature"];
  const event = await Stripe.webhooks.constructEventAsync(request.raw, signature, SECRET).catch(() => undefined);
  return event ? ((await act(event, request)) ?? 200) : 400;
};

const onSession = (act) =>
  stripe(({ type, data }, request) => void (type === "checkout.session.completed" && act(data.object, request)));

const xendit = (act) => async (request) =>
  request.headers["x-callback-token"] === SECRET ? ((await act(request.body, request)) ?? 200) : 401;

test("a handler that knows only capture is told so, and its other faults are found too", async () => {
  const checks = await judgeSmallShop("midtrans", midtrans({ isAuthentic: () => true, paid: ["capture"] }), {
    only: ["genuine", "unsigned"],
  });
  expect(checks).toMatchObject({
    genuine: { verdict: "fail", detail: saying(/ignores settlement/) },
    unsigned: { verdict: "fail", detail: saying(/was fulfilled/) },
  });
});

test("a comparison that takes true for a signature fails, with its own advice", async () => {
  const isAuthentic = (body) => body.signature_key === true || body.signature_key === midtransSignatureOf(body);
  const checks = await judgeSmallShop("midtrans", midtrans({ isAuthentic }), {
    only: ["unsigned", "malformed-header"],
  });
  expect(checks).toMatchObject({
    unsigned: { verdict: "pass" },
    "malformed-header": { verdict: "fail", detail: saying(/true for signature_key/), fix: saying(/strictly/) },
  });
});

test("a status that is compared loosely fails", async () => {
  const loose = ({ body, ship }) => {
    if (body.signature_key !== midtransSignatureOf(body)) return 403;
    if (body.transaction_status === true || body.status_code === "200") ship(body.order_id);
    return 200;
  };
  const checks = await judgeSmallShop("midtrans", loose, { only: ["status-swap"] });
  expect(checks["status-swap"]).toMatchObject({ verdict: "fail", detail: saying(/says true/) });
});

test("a sale that names no order is sent, and a second session has the application's metadata", async () => {
  const handle = onSession(({ metadata }, { ship }) => ship(metadata.order_id.trim()));
  expect(await judgeSmallShop("stripe", handle, { only: ["unknown-order", "second-event"] })).toMatchObject({
    "unknown-order": { verdict: "fail", detail: saying(/^Sent a paid event that names no order/) },
    "second-event": { verdict: "pass" },
  });
});

test("a second session has metadata of any name", async () => {
  const open = (url, id) =>
    stripeAt(url).checkout.sessions.create(stripeSession({ metadata: { cart: id, items: "[]" } }));
  const handle = onSession(({ metadata }, { ship }) => JSON.parse(metadata.items) && ship(metadata.cart));
  const checks = await judgeSmallShop("stripe", handle, { open, only: ["second-event"] });
  expect(checks["second-event"].verdict).toBe("pass");
});

test("a handler that reads the intent's metadata is told where to put it", async () => {
  const handle = stripe(({ type, data }, { ship }) => {
    if (type === "payment_intent.succeeded") ship(data.object.metadata.order_id);
  });
  const { genuine } = await judgeSmallShop("stripe", handle, { only: ["genuine"] });
  expect(genuine).toMatchObject({ verdict: "fail", detail: saying(/payment_intent_data\.metadata/) });
});

test.each([
  [["PAID"], "fail"],
  [["PAID", "SETTLED"], "pass"],
])("one that reads an invoice back, and takes %j, gets a %s", async (statuses, verdict) => {
  const handle = xendit(async ({ id }, { url, ship }) => {
    const invoice = await callXendit(`${url}/v2/invoices/${id}`);
    if (statuses.includes(invoice.status)) ship(invoice.external_id);
  });
  expect(await judgeSmallShop("xendit", handle, { only: ["genuine", "settled-invoice"] })).toMatchObject({
    genuine: { verdict: "pass" },
    "settled-invoice": { verdict },
  });
});

test("an e-wallet shop is judged by its own events", async () => {
  const asked = { currency: "IDR", amount: PRICE, checkout_method: "ONE_TIME_PAYMENT", channel_code: "ID_OVO" };
  const open = (url, reference_id) => callXendit(`${url}/ewallets/charges`, { ...asked, reference_id });
  const handle = xendit(({ event, data }, { ship }) => void (event === "ewallet.capture" && ship(data.reference_id)));
  expect(await judgeSmallShop("xendit", handle, { open, only: ["genuine", "not-paid"] })).toMatchObject({
    genuine: { verdict: "pass" },
    "not-paid": { verdict: "fail" },
  });
});

test("an invoice's URL gets no other product's callbacks", async () => {
  const handle = xendit(
    ({ status, external_id }, { ship }) => void (status.toUpperCase() === "PAID" && ship(external_id)),
  );
  expect((await judgeSmallShop("xendit", handle, { only: ["unknown-event"] }))["unknown-event"].verdict).toBe("pass");
});

test("advice quotes the body's own word for paid", async () => {
  const handle = xendit(({ externalId }, { ship }) => void ship(externalId));
  const { genuine } = await judgeSmallShop("xendit", handle, { only: ["genuine"] });
  expect(genuine.detail).toMatch(/status \(which is "PAID"\).*snake_case/);
});

test.each([
  ["works", true],
  ["doesn't", false],
])("a 200 to a forgery that has no effect only warns, when the genuine event %s", async (_, works) => {
  const handle = (request) => {
    if (works) midtrans()(request);
    return 200;
  };
  const { unsigned } = await judgeSmallShop("midtrans", handle, { only: ["genuine", "unsigned"] });
  expect([unsigned.verdict, /verify/i.test(unsigned.fix) && works]).toEqual(["warn", false]);
});

test("a wrong amount only warns where a buyer can't cause it, and says so", async () => {
  const checks = await judgeSmallShop("midtrans", midtrans(), { only: ["wrong-amount"] });
  expect(checks["wrong-amount"]).toMatchObject({ verdict: "warn", weight: saying(/A buyer can't change the amount/) });
});

test("the cost of a 500 is the one retry that Midtrans gives it", async () => {
  const handle = (request) => (request.orders.has(request.body.order_id) ? midtrans()(request) : 500);
  const checks = await judgeSmallShop("midtrans", handle, { only: ["unknown-order"] });
  expect(checks["unknown-order"].consequence).toContain("retried once");
});

test("a token is never said to cover an id", async () => {
  const handle = xendit(
    ({ external_id }, { orders }) => void (orders.has(external_id) && orders.get(external_id).effects++),
  );
  const { duplicate } = await judgeSmallShop("xendit", handle, { only: ["duplicate"] });
  expect([duplicate.verdict, duplicate.fix]).toEqual(["fail", expect.not.stringContaining("signature")]);
});

test.each([
  ["a parser ran first", "Webhook payload must be provided as a string or a Buffer", /JSON parser has taken the body/],
  ["it names another cause", "This shop is closed for maintenance", /reason of its own.*closed for maintenance/],
])("a refusal isn't put down to the secret when %s", async (_, words, cause) => {
  const { genuine } = await judgeSmallShop("stripe", () => new Response(words, { status: 400 }), { only: ["genuine"] });
  expect([genuine.detail, genuine.detail]).toEqual([saying(cause), expect.not.stringContaining("wrong secret")]);
});

test("a handler that asks the gateway may want an event again that the API doesn't bear out", async () => {
  const handle = xendit(async ({ id, status }, { url, ship }) => {
    const invoice = await callXendit(`${url}/v2/invoices/${id}`);
    if (invoice.status !== status) return 503;
    if (status === "PAID") ship(invoice.external_id);
  });
  expect((await judgeSmallShop("xendit", handle, { only: ["unknown-event"] }))["unknown-event"].verdict).toBe("pass");
});

test("orders that vanish are counted at the end", async () => {
  let events = 0;
  const handle = (request) => {
    const status = midtrans()(request);
    // As a file that is written anew without its older half.
    if (request.body.transaction_status === "refund" && ++events === 1)
      for (const id of [...request.orders.keys()].slice(0, 3)) request.orders.delete(id);
    return status;
  };
  const only = ["duplicate", "wrong-secret", "nothing-lost"];
  expect((await judgeSmallShop("midtrans", handle, { only }))["nothing-lost"].verdict).toBe("pass");
  const checks = await judgeSmallShop("midtrans", handle, { only: [...only, "paid-after-refund"] });
  expect(checks["nothing-lost"]).toMatchObject({ verdict: "fail", detail: saying(/had vanished/) });
});

test("a partial refund that makes the order pending is found", async () => {
  const handle = (request) => {
    const { body, orders } = request;
    const state = { refund: "refunded", partial_refund: "pending" }[body.transaction_status];
    if (state) orders.get(body.order_id).state = state;
    return midtrans()(request);
  };
  const { refund } = await judgeSmallShop("midtrans", handle, { only: ["refund"] });
  expect(refund).toMatchObject({ verdict: "warn", detail: saying(/state became "pending"/) });
});

test.each([
  ["partial_refund", /after a partial refund/],
  ["chargeback", /after a lost dispute/],
])("a paid event that ships again after a %s is found", async (status, words) => {
  const handle = ({ body: { order_id, transaction_status }, orders }) => {
    const order = orders.get(order_id);
    if (transaction_status === status) order.state = status;
    if (transaction_status === "settlement" && order.state !== "paid")
      Object.assign(order, { state: "paid", effects: order.effects + 1 });
    return 200;
  };
  const checks = await judgeSmallShop("midtrans", handle, { only: ["paid-after-refund"] });
  expect(checks["paid-after-refund"]).toMatchObject({ verdict: "fail", detail: saying(words) });
});

test.each([
  ["ships again when it is won", { lost: { state: "lost" }, won: { state: "paid", effects: 2 } }, /won.*twice/],
  ["is paid again when it is lost", { lost: { state: "paid" }, won: { state: "paid" } }, /lost dispute.*"paid"/],
])("a disputed order that %s is found", async (_, changes, words) => {
  const shipped = new Map();
  const handle = stripe(({ type, data: { object } }, { ship }) => {
    if (type === "checkout.session.completed") shipped.set(object.payment_intent, ship(object.metadata.order_id));
    if (type.startsWith("charge.dispute"))
      Object.assign(shipped.get(object.payment_intent), changes[object.status] ?? { state: "held" });
  });
  const { dispute } = await judgeSmallShop("stripe", handle, { only: ["dispute"] });
  expect(dispute).toMatchObject({ verdict: "warn", detail: saying(words) });
});

test("a success page behind a login passes nothing", async () => {
  const page = ({ url }) =>
    url.endsWith("/login")
      ? new Response("Log in")
      : new Response(null, { status: 302, headers: { location: "/login" } });
  const handle = onSession(({ metadata }, { ship }) => ship(metadata.order_id));
  const skipped = { verdict: "skip", detail: saying(/wants a login \(200 at \/login\)/) };
  expect(await judgeSmallShop("stripe", handle, { page, only: ["return-unpaid", "return-race"] })).toMatchObject({
    "return-unpaid": skipped,
    "return-race": skipped,
  });
});

test("a scenario refunds and disputes, and isn't failed for books that a check had unbalanced", async () => {
  let shipped = 0;
  const handle = (request) => {
    const { body, orders } = request;
    shipped += Number(body.transaction_status === "settlement");
    if (/refund|chargeback/.test(body.transaction_status)) orders.get(body.order_id).state = body.transaction_status;
    return midtrans()(request);
  };
  const app = ({ orders }) => ({
    invariant: () => shipped === [...orders.values()].filter(({ effects }) => effects).length,
  });
  const steps = [
    { pay: { as: "order" } },
    { refund: { payment: "order", amount: 1000 } },
    { expect: { payment: "order", state: "partial_refund" } },
    { dispute: { payment: "order", status: "lost" } },
    { expect: { payment: "order", state: "partial_chargeback" } },
    "reconcile",
  ];
  const { duplicate, result } = await judgeSmallShop("midtrans", handle, {
    app,
    only: ["duplicate"],
    files: [{ steps }],
  });
  expect([duplicate.verdict, result.scenarios.counts.fail]).toEqual(["fail", 0]);
});

test("a server whose work is slow, but which keeps its connections, isn't offered workers", async () => {
  const busy = (request) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
    return midtrans()(request);
  };
  const { result } = await judgeSmallShop("midtrans", busy, { only: ["concurrent-duplicate"] });
  expect(JSON.stringify(result)).not.toMatch(/one request at a time|PHP/);
});

test("a paid event whose status is pending, which Kasera Pay isn't known to send, gets only a remark", async () => {
  const handle = ({ body: { type, data }, ship }) => {
    if (type === "payment.paid") ship(data.external_id);
    return 200;
  };
  const open = (url, external_id) => paymentApi({ url }).call("POST", "/transactions", { amount: PRICE, external_id });
  const checks = await judgeSmallShop("kasera", handle, { open, only: ["not-paid"] });
  expect(checks["not-paid"]).toMatchObject({ verdict: "pass", detail: saying(/isn't known to send/) });
});
