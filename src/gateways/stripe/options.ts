import * as z from "zod";
import { parseCount } from "../../shared/input/amount.ts";
import * as field from "../../shared/input/fields.ts";
import { parseBoolean } from "../../shared/input/scalars.ts";
import { LIMITS } from "../../shared/limits.ts";
import { isTree } from "../../shared/paths.ts";
import { INTERVALS, PRORATIONS } from "../../shared/subscription.ts";
import { exactDuration } from "../../shared/time.ts";
import { apiVersion } from "./versions.ts";

const money = field.orText(parseCount, z.int().min(0).max(LIMITS.amount));

const price = z
  .strictObject({
    amount: money,
    currency: field.currency.optional(),
    name: z.string().optional(),
    interval: field.choice(INTERVALS).optional(),
    interval_count: field.orText(parseCount, z.int().min(1).max(36)).optional(),
    lookup_key: z.string().min(1).optional(),
    product: z.string().min(1).optional(),
    metadata: z.record(z.string(), z.string()).optional(),
  })
  .refine(
    ({ interval, interval_count }) => interval || !interval_count,
    "has an interval_count, so it needs an interval",
  );

const prices = z
  .record(
    z.string(),
    z.preprocess((given) => (isTree(given) ? given : { amount: given }), price),
  )
  .superRefine((all, context) => {
    const owners = new Map<string | undefined, string>();
    for (const [id, { lookup_key }] of Object.entries(all)) {
      const owner = lookup_key && owners.get(lookup_key);
      if (owner) context.addIssue({ code: "custom", path: [id, "lookup_key"], message: `is already that of ${owner}` });
      owners.set(lookup_key, id);
    }
  });

const coupon = z
  .strictObject({
    percent_off: field.orText((text) => Number(text.replace(/\s*%$/, "")), z.number().gt(0).max(100)).optional(),
    amount_off: money.optional(),
    currency: field.currency.optional(),
    duration: field.choice(["once", "forever"]).optional(),
    promotion_code: z.string().min(1).optional(),
  })
  .refine((given) => !given.percent_off !== !given.amount_off, "needs percent_off or amount_off, and not both");

const dunning = z.strictObject({
  retries: z
    // They stay text, since the command line has options checked twice.
    .array(field.positiveDuration.transform(exactDuration))
    .max(8)
    .default(["3d", "5d", "7d"]),
  // biome-ignore lint/suspicious/noThenProperty: it holds text, so nothing takes this for a promise
  then: field.choice(["canceled", "unpaid", "past_due"]).optional(),
});

const portal = z.strictObject({
  cancel: field.choice(["at_period_end", "immediately"]).default("at_period_end"),
  proration_behavior: field.choice(PRORATIONS).default("create_prorations"),
});

export const stripeOptions = z.strictObject({
  api_version: apiVersion.default("2026-12-16.endive"),
  prices: prices.default({}),
  coupons: z.record(z.string(), coupon).default({}),
  shipping_rates: z.record(z.string(), money).default({}),
  dunning: dunning.prefault({}),
  portal: portal.prefault({}),
  delayed_methods: field.orText(parseBoolean, z.boolean()).default(true),
  product: field.choice(["session", "intent"]).default("session"),
  fulfils_on: field.choice(["session", "intent"]).default("session"),
});

export type StripeOptions = z.output<typeof stripeOptions>;
