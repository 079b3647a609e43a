// The parameters that several calls share: what is bought, at what discount, and on what terms.

import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import { INTERVALS, PRORATIONS } from "../../../../shared/subscription.ts";
import { requireFewDigits } from "../../amounts.ts";
import type { Books } from "../../billing/books.ts";
import type { ItemEdit } from "../../billing/life/changing.ts";
import { DAY } from "../../billing/periods.ts";
import type { DiscountChoice, ItemChoice, Price, Product, Terms } from "../../billing/records.ts";
import {
  count,
  currency,
  flag,
  id,
  listOf,
  merged,
  metadata,
  money,
  only,
  orEmpty,
  params,
  text,
  time,
  whole,
} from "../params.ts";

const LONGEST_TRIAL_DAYS = 730;
/** Three years of each. */
const MOST_INTERVALS = { day: 1095, week: 156, month: 36, year: 3 };

export const proration = z.enum(PRORATIONS);
export const paymentBehavior = z.enum([
  "allow_incomplete",
  "default_incomplete",
  "error_if_incomplete",
  "pending_if_incomplete",
]);
export const billingMode = params({ type: z.enum(["classic", "flexible"]) }, "type");

export const recurring = params(
  {
    interval: z.enum(INTERVALS),
    interval_count: whole(z.int().min(1)),
    trial_period_days: count,
    usage_type: only("licensed"),
  },
  "interval",
)
  .refine(
    ({ interval, interval_count = 1 }) => interval_count <= MOST_INTERVALS[interval],
    "may be at most three years",
  )
  .transform(({ usage_type: _, interval_count = 1, ...rest }) => ({ ...rest, interval_count }));

export const productData = params({ id, name: z.string().min(1), active: flag, description: text, metadata }, "name");

export const priceShape = {
  currency,
  unit_amount: money,
  unit_amount_decimal: money,
  recurring,
  product: id,
  product_data: productData,
};
export const priceData = params(priceShape, "currency");

export function addProduct(
  books: Books,
  {
    metadata,
    ...given
  }: Pick<Product, "name"> & Partial<Omit<Product, "metadata">> & { metadata?: Product["metadata"] | null },
): Product {
  if (given.id && books.find("product", given.id))
    throw invalidField("id", "Product already exists.", "resource_already_exists");
  const blank = { active: true, description: null, default_price: null, images: [], marketing_features: [], url: null };
  return books.add("product", { ...blank, ...given, metadata: merged({}, metadata) });
}

export function addPrice(
  books: Books,
  given: z.output<typeof priceData>,
  param: string,
  more: Partial<Price> = {},
): Price {
  const { currency, recurring = null, product_data, unit_amount = given.unit_amount_decimal } = given;
  if (unit_amount === undefined) throw invalidField(`${param}unit_amount`, "is required");
  requireFewDigits(unit_amount, currency, `${param}unit_amount`);
  if (!given.product === !product_data)
    throw invalidField(`${param}product`, "is required, or else product_data, but not both");
  const product = product_data
    ? books.announce(addProduct(books, product_data))
    : books.get("product", given.product ?? "", `${param}product`);
  const blank = { active: true, lookup_key: null, nickname: null };
  return books.announce(
    books.add("price", { ...blank, product: product.id, currency, unit_amount, recurring, ...more }),
  );
}

export const itemShape = { price: id, plan: id, price_data: priceData, quantity: count, metadata };
export const items = listOf(params(itemShape));
export const itemEdits = listOf(params({ ...itemShape, id, deleted: flag }));

type Item = z.output<typeof items>[number];

/** A price that comes with the call is made, and archived so that nothing else sells it. */
function priceIn(
  books: Books,
  { price, plan, price_data }: Item,
  param: string,
  held: string[] = [],
): string | undefined {
  if (price_data) return addPrice(books, price_data, `${param}price_data.`, { active: false }).id;
  const id = price ?? plan;
  if (id !== undefined && !books.get("price", id, `${param}price`).active && !held.includes(id))
    throw invalidField(`${param}price`, "is inactive, and only an active price can be sold");
  return id;
}

export const chosenItems = (books: Books, given: Item[] = [], param = "items", held?: string[]): ItemChoice[] =>
  given.map((item, index) => {
    const price = priceIn(books, item, `${param}.${index}.`, held);
    if (price === undefined) throw invalidField(`${param}.${index}.price`, "is required");
    return { price, quantity: item.quantity ?? 1, metadata: merged({}, item.metadata) };
  });

export const chosenEdit = (
  books: Books,
  edit: z.output<typeof itemEdits>[number],
  had: ItemEdit[],
  param: string,
): ItemEdit => ({
  id: edit.id,
  deleted: edit.deleted,
  quantity: edit.quantity,
  price: priceIn(
    books,
    edit,
    param,
    had.flatMap(({ price }) => price ?? []),
  ),
  metadata:
    edit.metadata === undefined ? undefined : merged(had.find((each) => each.id === edit.id)?.metadata, edit.metadata),
});

/** Before basil, one coupon or code could be given by itself. */
export const discountShape = {
  discounts: listOf(params({ coupon: id, promotion_code: id, discount: id })),
  coupon: orEmpty(id),
  promotion_code: orEmpty(id),
};

export function chosenDiscounts({
  discounts,
  coupon,
  promotion_code,
}: Partial<z.output<z.ZodObject<typeof discountShape>>>): DiscountChoice[] | undefined {
  if (coupon) return [{ coupon }];
  if (promotion_code) return [{ promotion_code }];
  return coupon === null || promotion_code === null ? [] : discounts;
}

export const trialSettings = params({
  end_behavior: params(
    { missing_payment_method: z.enum(["cancel", "create_invoice", "pause"]) },
    "missing_payment_method",
  ),
});

export const termsShape = {
  metadata,
  description: text,
  trial_end: time,
  trial_period_days: whole(z.int().min(0).max(LONGEST_TRIAL_DAYS)),
  trial_settings: trialSettings,
  billing_cycle_anchor: time,
  billing_mode: billingMode,
  proration_behavior: proration,
};

export function chosenTerms(books: Books, given: Partial<z.output<z.ZodObject<typeof termsShape>>>, param = ""): Terms {
  const { trial_end, trial_period_days, description, billing_cycle_anchor, proration_behavior } = given;
  if (trial_end !== undefined && (trial_end <= books.now || trial_end > books.now + LONGEST_TRIAL_DAYS * DAY))
    throw invalidField(`${param}trial_end`, "must be in the future, by at most two years on the simulator's clock");
  return {
    metadata: merged({}, given.metadata),
    description,
    trial_end,
    trial_period_days,
    billing_cycle_anchor,
    proration_behavior,
    missing_payment_method: given.trial_settings?.end_behavior?.missing_payment_method,
    ...(given.billing_mode && { billing_mode: given.billing_mode.type }),
  };
}
