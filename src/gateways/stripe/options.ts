import * as z from "zod";
import { parseCount } from "../../shared/input/amount.ts";
import * as field from "../../shared/input/fields.ts";
import { parseBoolean } from "../../shared/input/scalars.ts";
import { isTree } from "../../shared/paths.ts";

const amount = field.orText(parseCount, field.amount);
const price = z.strictObject({ amount, currency: field.currency.optional(), name: z.string().optional() });

export const stripeOptions = z.strictObject({
  api_version: z
    .string()
    .regex(/^\d{4}-\d\d-\d\d(?:\.[a-z]+)?$/, "must be a version such as 2026-12-16.endive")
    .default("2026-12-16.endive"),
  prices: z
    .record(
      z.string(),
      z.preprocess((given) => (isTree(given) ? given : { amount: given }), price),
    )
    .default({}),
  delayed_methods: field.orText(parseBoolean, z.boolean()).default(true),
  product: field.choice(["session", "intent"]).default("session"),
  fulfils_on: field.choice(["session", "intent"]).default("session"),
});

export type StripeOptions = z.output<typeof stripeOptions>;
