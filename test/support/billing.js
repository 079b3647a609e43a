import Stripe from "stripe";
import { gatewayWithShop, http } from "./servers.js";

export const SECRET = "whsec_billing_test";
export const BEFORE_BASIL = "2025-02-24.acacia";
export const PRICES = {
  price_team: { amount: 10_000, interval: "month", lookup_key: "team", name: "Team" },
  price_firm: { amount: 20_000, interval: "month", lookup_key: "firm", name: "Firm" },
  price_year: { amount: 100_000, interval: "year", name: "Yearly" },
  price_free: { amount: 0, interval: "month", name: "Free" },
  price_setup: { amount: 500, name: "Setup" },
};

export const seconds = (iso) => Date.parse(iso) / 1000;
export const dayOf = (time) => new Date(time * 1000).toISOString().slice(0, 10);

export const sdkAt = ({ url }, { Sdk = Stripe, key = "sk_test_any" } = {}) =>
  new Sdk(key, { host: "127.0.0.1", port: new URL(url).port, protocol: "http", maxNetworkRetries: 0 });

/** Sends a page's form, as a browser would. */
export const submit = (url, form) =>
  http("POST", url, {
    body: new URLSearchParams(form).toString(),
    headers: { "Content-Type": "application/x-www-form-urlencoded" },
  });

/** A simulator of Stripe, paused on 1 April 2030, with the real SDK and a shop that records its events in order. */
export async function billing({ start = "2030-04-01T00:00:00Z", Sdk, answer, settings, ...options } = {}) {
  const gateway_options = { prices: PRICES, ...options };
  const given = { concurrency: 1, start_time: start, gateway_options, answer, ...settings };
  const { sim, shop, arrived } = await gatewayWithShop("stripe", SECRET, given);
  const stripe = sdkAt(sim, { Sdk });
  /** Those since it was last asked. */
  const events = async () =>
    (await arrived()).map(({ body, headers }) =>
      stripe.webhooks.constructEvent(body, headers["stripe-signature"], SECRET),
    );
  const customer = (card = "pm_card_visa", more) =>
    stripe.customers.create({
      email: "jo@example.com",
      ...(card && { payment_method: card, invoice_settings: { default_payment_method: card } }),
      ...more,
    });
  async function subscribe({ card, ...more } = {}) {
    const { id } = await customer(card);
    const made = await stripe.subscriptions.create({ customer: id, items: [{ price: "price_team" }], ...more });
    await events();
    return made;
  }
  /** Oldest first. */
  const invoices = async ({ id }) =>
    (await stripe.invoices.list({ subscription: id }).autoPagingToArray({ limit: 1000 })).reverse();
  return {
    sim,
    shop,
    stripe,
    events,
    customer,
    subscribe,
    invoices,
    types: async () => (await events()).map(({ type }) => type.replace("customer.subscription", "sub")),
    totals: async (subscription) => (await invoices(subscription)).map(({ total, status }) => `${total} ${status}`),
    statusOf: async ({ id }) => (await stripe.subscriptions.retrieve(id)).status,
  };
}
