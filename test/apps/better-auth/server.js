// better-auth and its Stripe plugin, set up as their docs say. Nothing here handles a payment.
import { createServer } from "node:http";
import { stripe } from "@better-auth/stripe";
import { betterAuth } from "better-auth";
import { getMigrations } from "better-auth/db/migration";
import { toNodeHandler } from "better-auth/node";
import Database from "better-sqlite3";
import Stripe from "stripe";

const {
  PORT = 0,
  DATABASE = ":memory:",
  STRIPE_URL,
  STRIPE_SECRET_KEY,
  STRIPE_WEBHOOK_SECRET,
  TRIAL_DAYS,
} = process.env;
const elsewhere = STRIPE_URL && { host: "127.0.0.1", port: new URL(STRIPE_URL).port, protocol: "http" };

const server = createServer();
await new Promise((resolve) => server.listen(PORT, "127.0.0.1", resolve));
const baseURL = `http://127.0.0.1:${server.address().port}`;

const options = {
  baseURL,
  secret: "only-for-tests-0123456789-abcdefghijklmnop",
  database: new Database(DATABASE),
  telemetry: { enabled: false },
  // The usual hash is slow on purpose.
  emailAndPassword: {
    enabled: true,
    password: { hash: async (text) => text, verify: async (given) => given.hash === given.password },
  },
  plugins: [
    stripe({
      stripeClient: new Stripe(STRIPE_SECRET_KEY, elsewhere || {}),
      stripeWebhookSecret: STRIPE_WEBHOOK_SECRET,
      createCustomerOnSignUp: true,
      subscription: {
        enabled: true,
        plans: [
          { name: "team", lookupKey: "team", ...(TRIAL_DAYS && { freeTrial: { days: Number(TRIAL_DAYS) } }) },
          { name: "firm", priceId: "price_firm" },
        ],
      },
    }),
  ],
};
const ready = getMigrations(options).then(async ({ runMigrations }) => {
  await runMigrations();
  return toNodeHandler(betterAuth(options));
});
server.on("request", async (request, response) => (await ready)(request, response));
await ready;
console.log(`Listening on ${baseURL}`);
