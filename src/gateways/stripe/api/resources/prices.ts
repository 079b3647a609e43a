import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import { INTERVALS } from "../../../../shared/subscription.ts";
import type { Books } from "../../billing/books.ts";
import { first } from "../../billing/reader.ts";
import { listing, matches, retrieving, searching } from "../lists.ts";
import { currency, flag, id, listOf, merged, metadata, only, orEmpty, params, text } from "../params.ts";
import { route } from "../route.ts";
import { addPrice, priceShape } from "./choices.ts";
import { edit } from "./editing.ts";

const shape = {
  active: flag,
  lookup_key: orEmpty(z.string().max(200)),
  transfer_lookup_key: flag,
  nickname: text,
  metadata,
};

function claimLookupKey(
  books: Books,
  key: string | null | undefined,
  transfers: boolean | undefined,
  claimant?: string,
): void {
  const [holder] = key ? first(books.all("price", { lookup: key }), 1) : [];
  if (!holder || holder.id === claimant) return;
  if (!transfers)
    throw invalidField("lookup_key", `is already that of the price ${holder.id}. Pass transfer_lookup_key to move it`);
  edit(books, books.linked("price", holder.id), { lookup_key: null });
}

const filters = {
  active: flag,
  currency,
  product: id,
  lookup_keys: listOf(z.string()),
  type: z.enum(["one_time", "recurring"]),
  recurring: params({ interval: z.enum(INTERVALS), usage_type: z.enum(["licensed", "metered"]) }),
};

export const prices = [
  route(
    "POST /prices",
    params({ ...priceShape, ...shape, billing_scheme: only("per_unit") }, "currency"),
    (books, given) => {
      const { active = true, lookup_key = null, nickname = null } = given;
      claimLookupKey(books, lookup_key, given.transfer_lookup_key);
      return addPrice(books, given, "", { active, lookup_key, nickname, metadata: merged({}, given.metadata) });
    },
  ),
  route("POST /prices/:id", params(shape), (books, { transfer_lookup_key, ...given }, call) => {
    claimLookupKey(books, given.lookup_key, transfer_lookup_key, call.id);
    return edit(books, books.get("price", call.id), given);
  }),
  retrieving("price", "prices"),
  listing("price", "prices", filters, ({ active, currency, product, lookup_keys, type, recurring }) => ({
    lookup: lookup_keys?.length === 1 ? lookup_keys[0] : undefined,
    fits: (price) =>
      matches(price, { active, currency, product }) &&
      (lookup_keys?.includes(price.lookup_key ?? "") ?? true) &&
      (type === undefined || (type === "recurring") === (price.recurring !== null)) &&
      (!recurring || (price.recurring !== null && matches({ ...price.recurring, usage_type: "licensed" }, recurring))),
  })),
  searching("price", "prices", ["active", "currency", "lookup_key", "product", "type"]),
];
