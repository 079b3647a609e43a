// Checkout Sessions in subscription and setup mode.

import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import type { Tree } from "../../../../shared/paths.ts";
import type { Books } from "../../billing/books.ts";
import { openSession } from "../../billing/life/checkout.ts";
import { currency, flag, id, merged, metadata, params, readParams } from "../params.ts";
import { orderIdIn, readSessionBasics, sessionShape } from "../payment-requests.ts";
import { chosenItems, chosenTerms, discountShape, items, termsShape } from "./choices.ts";

const request = params(
  {
    ...sessionShape,
    mode: z.enum(["subscription", "setup"]),
    line_items: items,
    customer: id,
    customer_creation: z.enum(["always", "if_required"]),
    currency,
    discounts: discountShape.discounts,
    allow_promotion_codes: flag,
    payment_method_collection: z.enum(["always", "if_required"]),
    subscription_data: params({ ...termsShape, trial_from_plan: flag }),
    setup_intent_data: params({ metadata }),
  },
  "mode",
);

/** Gives the session's id. */
export function openSignup(books: Books, form: Tree, version: string): string {
  const given = readParams(request, form);
  const {
    mode,
    customer: customerId,
    discounts = [],
    allow_promotion_codes: allowsCodes,
    subscription_data = {},
  } = given;
  const unwanted =
    mode === "setup"
      ? (["line_items", "subscription_data", "discounts"] as const)
      : (["setup_intent_data", "customer_creation"] as const);
  const misplaced = unwanted.find((key) => given[key] !== undefined);
  if (misplaced) throw invalidField(misplaced, `isn't allowed in ${mode} mode`);
  if (mode === "subscription" && !given.line_items) throw invalidField("line_items", "is required");
  if (customerId && given.customer_email) throw invalidField("customer_email", "can't be given with customer");
  if (allowsCodes && discounts.length > 0) throw invalidField("discounts", "can't be given with allow_promotion_codes");
  if (customerId) books.get("customer", customerId, "customer");
  const lines = chosenItems(books, given.line_items, "line_items");
  const recurrenceOf = ({ price }: { price: string }) => books.linked("price", price).recurring;
  const [recurring, extras] = [lines.filter(recurrenceOf), lines.filter((line) => !recurrenceOf(line))];
  if (mode === "subscription" && !recurring[0])
    throw invalidField(
      "line_items",
      "need a recurring price in subscription mode. One under gateway_options.prices needs an interval",
    );
  if (new Set(lines.map(({ price }) => books.linked("price", price).currency)).size > 1)
    throw invalidField("line_items", "must all be in one currency");
  const trial_period_days =
    subscription_data.trial_from_plan && recurring[0] ? recurrenceOf(recurring[0])?.trial_period_days : undefined;
  const terms =
    mode === "setup"
      ? { metadata: merged({}, given.setup_intent_data?.metadata) }
      : chosenTerms(books, { trial_period_days, ...subscription_data }, "subscription_data.");
  const cardIfRequired = given.payment_method_collection === "if_required";
  const signup = {
    mode,
    version,
    items: recurring,
    extras,
    discounts,
    allowsCodes,
    cardIfRequired,
    terms,
    makesCustomer: given.customer_creation === "always",
  };
  const { details, expiresInMs } = readSessionBasics(given);
  const opening = {
    details: { ...details, signup },
    externalId: orderIdIn(details),
    expiresInMs,
    currency: given.currency?.toUpperCase(),
  };
  return openSession(books, opening).publicId;
}
