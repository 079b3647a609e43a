// The calls that are made at both a vendor's sandbox and the simulator. None of them moves money.
import { randomUUID } from "node:crypto";

const basic = (key) => ({ authorization: `Basic ${btoa(`${key}:`)}` });
const bearer = (key) => ({ authorization: `Bearer ${key}` });
const freshOrder = () => `hookladder-${randomUUID()}`;
const DONE_URL = "https://example.com/done";

/** `play` gets a `call(name, line, body)` that gives the answer's JSON. */
export const VENDORS = {
  kasera: {
    variable: "KASERA_SANDBOX_KEY",
    prefixes: ["kp_test_"],
    originOf: () => "https://pay.kasera.id",
    headersOf: bearer,
    async play(call) {
      const { id } = await call("create a transaction", "POST /v1/transactions", {
        amount: 50_000,
        external_id: freshOrder(),
      });
      await call("read it", `GET /v1/transactions/${id}`);
      await call("leave out the amount", "POST /v1/transactions", {});
    },
  },
  stripe: {
    variable: "STRIPE_SANDBOX_KEY",
    prefixes: ["sk_test_", "rk_test_"],
    originOf: () => "https://api.stripe.com",
    headersOf: (key) => ({ ...bearer(key), "stripe-version": "2025-09-30.clover" }),
    async play(call) {
      const form = (fields) => new URLSearchParams(fields);
      const session = await call(
        "create a session",
        "POST /v1/checkout/sessions",
        form({
          mode: "payment",
          success_url: DONE_URL,
          "line_items[0][quantity]": 1,
          "line_items[0][price_data][currency]": "usd",
          "line_items[0][price_data][unit_amount]": 2500,
          "line_items[0][price_data][product_data][name]": "Coffee",
        }),
      );
      await call("list its items", `GET /v1/checkout/sessions/${session.id}/line_items`);
      await call("expire it", `POST /v1/checkout/sessions/${session.id}/expire`, form({}));
      const intent = await call(
        "create an intent",
        "POST /v1/payment_intents",
        form({ amount: 2500, currency: "usd" }),
      );
      await call("cancel it", `POST /v1/payment_intents/${intent.id}/cancel`, form({}));
      await call("ask for one cent", "POST /v1/payment_intents", form({ amount: 1, currency: "usd" }));
      const customer = await call("create a customer", "POST /v1/customers", form({ email: "buyer@example.com" }));
      await call("delete it", `DELETE /v1/customers/${customer.id}`);
    },
  },
  midtrans: {
    variable: "MIDTRANS_SANDBOX_KEY",
    prefixes: ["SB-Mid-server-"],
    originOf: (path) => `https://${path.startsWith("/snap") ? "app" : "api"}.sandbox.midtrans.com`,
    headersOf: basic,
    async play(call) {
      const orderOf = (order_id) => ({ transaction_details: { order_id, gross_amount: 50_000 } });
      const id = freshOrder();
      await call("get a Snap token", "POST /snap/v1/transactions", orderOf(freshOrder()));
      const transfer = { ...orderOf(id), payment_type: "bank_transfer", bank_transfer: { bank: "bca" } };
      await call("charge by bank transfer", "POST /v2/charge", transfer);
      await call("read its status", `GET /v2/${id}/status`);
      await call("use its order again", "POST /v2/charge", transfer);
      await call("expire it", `POST /v2/${id}/expire`);
    },
  },
  xendit: {
    variable: "XENDIT_SANDBOX_KEY",
    prefixes: ["xnd_development_"],
    originOf: () => "https://api.xendit.co",
    headersOf: basic,
    async play(call) {
      const { id } = await call("create an invoice", "POST /v2/invoices", {
        external_id: freshOrder(),
        amount: 50_000,
      });
      await call("read it", `GET /v2/invoices/${id}`);
      await call("expire it", `POST /invoices/${id}/expire!`);
      await call("leave out the amount", "POST /v2/invoices", { external_id: freshOrder() });
    },
  },
};
