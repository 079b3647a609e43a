// The prices and coupons of the options. They are in both modes from the start, and stored only once they change.

import { derivedHex } from "../../ids.ts";
import type { StripeOptions } from "../options.ts";
import type { AnyRecord } from "./records.ts";

const CREATED = Date.UTC(2020, 0, 1) / 1000;

type Catalog = Record<"price" | "product" | "coupon" | "promotion_code", Map<string, AnyRecord>>;

const catalogs = new WeakMap<StripeOptions, Catalog>();

function addCoupons(catalog: Catalog, coupons: StripeOptions["coupons"]): void {
  for (const [id, given] of Object.entries(coupons)) {
    const { amount_off = null, percent_off = null, currency = "USD", duration = "once", promotion_code } = given;
    const common = { created: CREATED, metadata: {}, max_redemptions: null, times_redeemed: 0 };
    catalog.coupon.set(id, {
      kind: "coupon",
      id,
      ...common,
      name: null,
      amount_off,
      percent_off,
      currency: amount_off ? currency.toLowerCase() : null,
      duration,
      duration_in_months: null,
      redeem_by: null,
    });
    if (!promotion_code) continue;
    const blank = { active: true, customer: null, expires_at: null };
    const code = { kind: "promotion_code", id: promotion_code, code: id, coupon: id } as const;
    catalog.promotion_code.set(promotion_code, { ...code, ...common, ...blank });
  }
}

function catalogOf({ prices, coupons }: StripeOptions): Catalog {
  const catalog: Catalog = { price: new Map(), product: new Map(), coupon: new Map(), promotion_code: new Map() };
  addCoupons(catalog, coupons);
  for (const [id, given] of Object.entries(prices)) {
    const { amount, currency = "USD", interval, interval_count = 1, lookup_key = null, metadata = {} } = given;
    const product = given.product ?? `prod_${derivedHex(id).slice(0, 14)}`;
    const common = { created: CREATED, active: true, metadata };
    catalog.price.set(id, {
      kind: "price",
      id,
      ...common,
      product,
      currency: currency.toLowerCase(),
      unit_amount: amount,
      recurring: interval ? { interval, interval_count } : null,
      lookup_key,
      nickname: null,
    });
    if (catalog.product.has(product)) continue;
    const blank = { description: null, images: [], marketing_features: [], url: null };
    catalog.product.set(product, {
      kind: "product",
      id: product,
      ...common,
      ...blank,
      name: given.name ?? id,
      default_price: id,
    });
  }
  return catalog;
}

export function configured(options: StripeOptions, kind: string): ReadonlyMap<string, AnyRecord> | undefined {
  if (!catalogs.has(options)) catalogs.set(options, catalogOf(options));
  return catalogs.get(options)?.[kind as keyof Catalog];
}
