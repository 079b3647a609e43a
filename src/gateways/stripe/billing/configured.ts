// The prices of the options, and their products. They are in both modes from the start, and stored only once they change.

import { derivedHex } from "../../ids.ts";
import type { StripeOptions } from "../options.ts";
import type { Price, Product } from "./records.ts";

const CREATED = Date.UTC(2020, 0, 1) / 1000;

type Catalog = Record<"price" | "product", Map<string, Price | Product>>;

const catalogs = new WeakMap<StripeOptions["prices"], Catalog>();

function catalogOf(prices: StripeOptions["prices"]): Catalog {
  const catalog: Catalog = { price: new Map(), product: new Map() };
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

export function configured({ prices }: StripeOptions, kind: string): ReadonlyMap<string, Price | Product> | undefined {
  if (kind !== "price" && kind !== "product") return undefined;
  if (!catalogs.has(prices)) catalogs.set(prices, catalogOf(prices));
  return catalogs.get(prices)?.[kind];
}
