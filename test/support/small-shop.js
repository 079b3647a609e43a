// A shop that is only its handler, in this process. Its orders are made through the gateway's API.
import { createHash, randomUUID } from "node:crypto";
import Stripe from "stripe";
import { test as testApplication } from "../../src/index.ts";
import { served } from "./auditing.js";

export const SECRET = "SB-Mid-server-small-shop";
export const PRICE = 45_000;
const SUCCESS_URL = "http://localhost/thanks";

export const stripeAt = (url) =>
  new Stripe("sk_test_any", { host: "127.0.0.1", port: new URL(url).port, protocol: "http", maxNetworkRetries: 0 });

export const midtransSignatureOf = ({ order_id, status_code, gross_amount }) =>
  createHash("sha512").update(`${order_id}${status_code}${gross_amount}${SECRET}`).digest("hex");

async function call(url, key, body) {
  const headers = { authorization: `Basic ${btoa(`${key}:`)}`, "content-type": "application/json" };
  return (await fetch(url, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) })).json();
}

export const callXendit = (url, body) => call(url, "xnd_development_any", body);

export const stripeSession = (more) => ({
  mode: "payment",
  line_items: [{ quantity: 1, price_data: { currency: "usd", unit_amount: PRICE, product_data: { name: "Tea" } } }],
  success_url: SUCCESS_URL,
  ...more,
});

const OPEN = {
  stripe: (url, id) => stripeAt(url).checkout.sessions.create(stripeSession({ metadata: { order_id: id } })),
  midtrans: (url, order_id) =>
    call(`${url}/snap/v1/transactions`, SECRET, { transaction_details: { order_id, gross_amount: PRICE } }),
  xendit: (url, external_id) => callXendit(`${url}/v2/invoices`, { external_id, amount: PRICE }),
};

/** `handle` gets the request with `ship`, `orders` and the simulator's `url`, and gives a status or a Response. */
export async function judgeSmallShop(gateway, handle, { open = OPEN[gateway], page, app, ...more } = {}) {
  const orders = new Map();
  const state = {
    orders,
    ship: (id) => orders.has(id) && Object.assign(orders.get(id), { effects: 1, state: "paid" }),
  };
  const webhook = await served(async (request) => {
    if (request.method !== "POST") return page?.(request) ?? new Response(null, { status: 404 });
    const [raw, headers] = [await request.text(), Object.fromEntries(request.headers)];
    const answer = await (async () => handle({ ...state, raw, headers, body: JSON.parse(raw) }))().catch(() => 500);
    return answer instanceof Response ? answer : new Response(null, { status: answer });
  });
  const result = await testApplication({
    gateway,
    app: {
      webhook: `${webhook}/webhook`,
      secret: SECRET,
      settle: "0s",
      effect_timeout: "500ms",
      async new_order(url) {
        const id = `order-${randomUUID()}`;
        orders.set(id, { effects: 0, state: "pending" });
        state.url = url;
        await open(url, id);
        return { external_id: id };
      },
      probe: ({ external_id }) => orders.get(external_id) ?? { effects: 0, state: "unknown" },
      ...app?.(state),
    },
    ...more,
  });
  return { ...Object.fromEntries(result.audit?.checks.map((check) => [check.id, check]) ?? []), result };
}
