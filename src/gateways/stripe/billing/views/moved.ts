// The fields that basil moved. An object can have one in both places, which shows whether an application reads the wrong one.

import { isTree, type Tree } from "../../../../shared/paths.ts";
import type { MovedField } from "../../../model/subscribers.ts";
import { BASIL } from "../../versions.ts";
import type { Kind } from "../records.ts";

const BEFORE_BASIL = "2025-02-24";

const below = (list: string, keys: string) => keys.split(" ").map((key) => `${list}.data.*.${key}`);
const PERIOD = "current_period_start current_period_end";

export const MOVED_FIELDS: (MovedField & { kind: Kind; paths: string[] })[] = [
  {
    name: "subscription.current_period_end",
    move: "From 2025-03-31.basil on, a subscription's current_period_start and current_period_end are on its items, in items.data[].",
    kind: "subscription",
    paths: [...PERIOD.split(" "), ...below("items", PERIOD)],
  },
  {
    name: "invoice.subscription",
    move: "From 2025-03-31.basil on, an invoice's subscription and subscription_details are in parent.subscription_details.",
    kind: "invoice",
    paths: ["subscription", "subscription_details", "parent"],
  },
  {
    name: "invoice.lines.data[].price",
    move: "From 2025-03-31.basil on, a line's price is pricing.price_details.price, and its type, subscription and proration are in parent.",
    kind: "invoice",
    paths: below("lines", "price plan type proration subscription subscription_item pricing parent"),
  },
  {
    name: "invoice.payment_intent",
    move: "From 2025-03-31.basil on, an invoice has no payment_intent, charge or paid. It has payments, and a status.",
    kind: "invoice",
    paths: ["payment_intent", "charge", "paid"],
  },
];

export const otherShapeThan = (version: string) => (version < BASIL ? BASIL : BEFORE_BASIL);

function copy(from: Tree, to: Tree, [step = "", ...rest]: string[]): void {
  for (const key of step === "*" ? Object.keys(from) : [step]) {
    const [inner, own] = [from[key], to[key]];
    if (rest.length === 0 && key in from) to[key] ??= inner;
    else if (isTree(inner) && isTree(own)) copy(inner, own, rest);
  }
}

export function withBorrowed(view: Tree, other: Tree, kind: Kind, names: string[]): Tree {
  for (const field of MOVED_FIELDS.filter((each) => each.kind === kind && names.includes(each.name)))
    for (const path of field.paths) copy(other, view, path.split("."));
  return view;
}
