// What a one-off session comes to: its lines, less a discount, and its shipping.

import * as z from "zod";
import { invalidField } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { amountOff, offerFor, spread } from "../billing/life/discounts.ts";
import { nameOf } from "../billing/life/drafting.ts";
import type { Reader } from "../billing/reader.ts";
import { type Line, type StripeDetails, subtotalOf } from "../details.ts";
import { id, knownCurrency, listOf, money, whole } from "./params.ts";

const fraction = z
  .string()
  .regex(/^\d+(?:\.\d{1,12})?$/, "must be a number with at most 12 decimal places")
  .transform(Number)
  .pipe(z.number().max(LIMITS.amount));

const lineItem = z.object({
  quantity: whole(z.int().min(1).max(999_999)),
  price: z.string().optional(),
  price_data: z
    .object({
      currency: knownCurrency,
      unit_amount: money.optional(),
      unit_amount_decimal: fraction.optional(),
      product_data: z.object({ name: z.string().min(1) }).optional(),
    })
    .optional(),
});

const shippingOption = z.object({
  shipping_rate: id.optional(),
  shipping_rate_data: z.object({ fixed_amount: z.object({ amount: money, currency: knownCurrency }) }).optional(),
});

export const basketShape = {
  currency: knownCurrency.optional(),
  line_items: listOf(lineItem).refine((items) => items.length > 0, "is required"),
  shipping_options: listOf(shippingOption)
    .refine((options) => options.length <= 5, "may have at most 5")
    .optional(),
  discounts: listOf(z.object({ coupon: id.optional(), promotion_code: id.optional() }))
    .refine((choices) => choices.length <= 1, "may have at most 1")
    .optional(),
};

type Basket = z.output<z.ZodObject<typeof basketShape>> & { customer?: string };

function lineOf({ quantity, price, price_data }: z.output<typeof lineItem>, index: number, books: Reader) {
  const param = `line_items.${index}`;
  if (price_data) {
    const { unit_amount, unit_amount_decimal, currency, product_data } = price_data;
    const unitAmount = unit_amount ?? unit_amount_decimal;
    if (unitAmount === undefined) throw invalidField(`${param}.price_data.unit_amount`, "is required");
    if (unit_amount !== undefined && unit_amount_decimal !== undefined)
      throw invalidField(`${param}.price_data.unit_amount_decimal`, "can't be given with unit_amount");
    return { name: product_data?.name ?? "Item", quantity, unitAmount, currency };
  }
  if (price === undefined) throw invalidField(param, "needs price or price_data", "parameter_missing");
  const known = books.get("price", price, `${param}.price`);
  if (known.recurring) throw invalidField(`${param}.price`, "is recurring, so it needs the mode subscription");
  const [name, currency] = [nameOf(books, price), known.currency.toUpperCase()];
  return { name, quantity, unitAmount: known.unit_amount, currency, priceId: price };
}

const sum = (amounts: number[]) => amounts.reduce((total, each) => total + each, 0);

/** A rate or a coupon that it doesn't know may well be in the user's account. It counts as nothing, and is `unknown`. */
export function totalOf(basket: Basket, books: Reader) {
  const { line_items, shipping_options, discounts = [], customer = "" } = basket;
  const items = line_items.map((item, index) => lineOf(item, index, books));
  const [currency = "", another] = new Set(items.map((item) => item.currency));
  if (another) throw invalidField("line_items", "must all be in one currency");

  const rates = new Map(Object.entries(books.options.shipping_rates));
  const postages = shipping_options?.map(({ shipping_rate = "", shipping_rate_data }) => {
    const fixed = shipping_rate_data?.fixed_amount;
    if (fixed && fixed.currency !== currency)
      throw invalidField("shipping_options", "must be in the currency of line_items");
    return fixed?.amount ?? rates.get(shipping_rate);
  });

  const [choice] = discounts;
  const isKnown =
    books.find("promotion_code", choice?.promotion_code ?? "") ?? books.find("coupon", choice?.coupon ?? "");
  const offer =
    choice && isKnown && offerFor(books, choice, { customer, currency: currency.toLowerCase() }, "discounts.0");
  const subtotals = items.map(subtotalOf);
  const off = offer ? amountOff(offer.coupon, sum(subtotals)) : 0;
  const shares = spread(off, subtotals);
  const lines = items.map((item, index): Line => ({ ...item, discount: shares[index] || undefined }));

  const details: StripeDetails = {
    lines,
    postages: postages?.map((postage) => postage ?? 0),
    shippingRates: shipping_options?.map(({ shipping_rate = null }) => shipping_rate),
    discounts: offer ? discounts : undefined,
  };
  const unknown = [
    ...((basket.currency ?? currency) === currency ? [] : ["currency"]),
    ...(postages?.includes(undefined) ? ["shipping_options.shipping_rate"] : []),
    ...(choice && !offer ? ["discounts"] : []),
  ];
  return { amount: sum(subtotals) - off + (postages?.[0] ?? 0), currency, details, unknown };
}
