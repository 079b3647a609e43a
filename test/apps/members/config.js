import Stripe from "stripe";
import { BUGS } from "./bugs.js";

const { env } = process;

function required(name) {
  if (!env[name]) throw new Error(`${name} must be set`);
  return env[name];
}

// There is no default, so that this site can never call the real Stripe.
const api = new URL(required("STRIPE_URL"));

export const config = {
  port: Number(required("PORT")),
  database: required("DATABASE"),
  webhookSecret: required("STRIPE_WEBHOOK_SECRET"),
  trialDays: Number(env.TRIAL_DAYS || 0),
  signup: env.SIGNUP || "checkout",
};

if (!["checkout", "api"].includes(config.signup)) throw new Error("SIGNUP must be checkout or api");
if (env.BUG && !Object.hasOwn(BUGS, env.BUG)) throw new Error(`Unknown BUG: ${env.BUG}`);

export const bug = (name) => env.BUG === name;

export const stripe = new Stripe(required("STRIPE_SECRET_KEY"), {
  host: api.hostname,
  port: api.port || 80,
  protocol: "http",
  timeout: 10_000,
});

export const PLANS = {
  price_team: { name: "team", credits: 100 },
  price_firm: { name: "firm", credits: 500 },
};
