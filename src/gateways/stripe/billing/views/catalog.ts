// What is for sale. The files of this folder give Stripe's objects in the newest shape, held to the types of its Node SDK.

import type Stripe from "stripe";
import { decimal } from "../../amounts.ts";
import type { Reader } from "../reader.ts";
import type { AnyRecord, Coupon, Discount, Price, Product, PromotionCode } from "../records.ts";

/** Records change in place, so a view takes copies of whatever it shares with one. */
export const common = ({ mode }: Reader, { created, metadata }: AnyRecord) => ({
  created,
  livemode: mode === "live",
  metadata: { ...metadata },
});

export const productView = (books: Reader, product: Product) =>
  ({
    id: product.id,
    object: "product",
    active: product.active,
    default_price: product.default_price,
    description: product.description,
    images: product.images,
    marketing_features: product.marketing_features,
    name: product.name,
    package_dimensions: null,
    shippable: null,
    statement_descriptor: null,
    tax_code: null,
    tax_details: null,
    type: "service",
    unit_label: null,
    updated: product.created,
    url: product.url,
    ...common(books, product),
  }) satisfies Stripe.Product;

export const priceView = (books: Reader, price: Price) =>
  ({
    id: price.id,
    object: "price",
    active: price.active,
    billing_scheme: "per_unit",
    currency: price.currency,
    custom_unit_amount: null,
    lookup_key: price.lookup_key,
    nickname: price.nickname,
    product: price.product,
    recurring: price.recurring && { meter: null, trial_period_days: null, usage_type: "licensed", ...price.recurring },
    tax_behavior: "unspecified",
    tiers_mode: null,
    transform_quantity: null,
    type: price.recurring ? "recurring" : "one_time",
    unit_amount: price.unit_amount,
    unit_amount_decimal: decimal(price.unit_amount),
    ...common(books, price),
  }) satisfies Stripe.Price;

/** A recurring price under its older name. */
export const planView = (books: Reader, price: Price) =>
  ({
    id: price.id,
    object: "plan",
    active: price.active,
    amount: price.unit_amount,
    amount_decimal: decimal(price.unit_amount),
    billing_scheme: "per_unit",
    currency: price.currency,
    interval: price.recurring?.interval ?? "month",
    interval_count: price.recurring?.interval_count ?? 1,
    meter: null,
    nickname: price.nickname,
    product: price.product,
    tiers_mode: null,
    transform_usage: null,
    trial_period_days: price.recurring?.trial_period_days ?? null,
    usage_type: "licensed",
    ...common(books, price),
  }) satisfies Stripe.Plan;

export const isRedeemable = (offer: Coupon | PromotionCode, now: number) =>
  !offer.deleted &&
  offer.times_redeemed < (offer.max_redemptions ?? Infinity) &&
  now < ((offer.kind === "coupon" ? offer.redeem_by : offer.expires_at) ?? Infinity);

export const couponView = (books: Reader, coupon: Coupon) =>
  ({
    id: coupon.id,
    object: "coupon",
    amount_off: coupon.amount_off,
    currency: coupon.currency,
    duration: coupon.duration,
    duration_in_months: coupon.duration_in_months,
    max_redemptions: coupon.max_redemptions,
    name: coupon.name,
    percent_off: coupon.percent_off,
    redeem_by: coupon.redeem_by,
    times_redeemed: coupon.times_redeemed,
    valid: isRedeemable(coupon, books.now),
    ...common(books, coupon),
  }) satisfies Stripe.Coupon;

export const promotionCodeView = (books: Reader, code: PromotionCode) =>
  ({
    id: code.id,
    object: "promotion_code",
    active: code.active && [code, books.linked("coupon", code.coupon)].every((each) => isRedeemable(each, books.now)),
    code: code.code,
    customer: code.customer,
    customer_account: null,
    expires_at: code.expires_at,
    max_redemptions: code.max_redemptions,
    promotion: { coupon: code.coupon, type: "coupon" },
    restrictions: { first_time_transaction: false, minimum_amount: null, minimum_amount_currency: null },
    times_redeemed: code.times_redeemed,
    ...common(books, code),
  }) satisfies Stripe.PromotionCode;

export const discountView = (_: Reader, discount: Discount) =>
  ({
    id: discount.id,
    object: "discount",
    checkout_session: null,
    customer: discount.customer,
    customer_account: null,
    end: discount.end,
    invoice: null,
    invoice_item: null,
    promotion_code: discount.promotion_code,
    source: { coupon: discount.coupon, type: "coupon" },
    start: discount.created,
    subscription: discount.subscription,
    subscription_item: null,
  }) satisfies Stripe.Discount;
