import * as z from "zod";
import { first } from "../../billing/reader.ts";
import { notAllowed } from "../../errors.ts";
import { listing, matches, nothing, retrieving, searching } from "../lists.ts";
import { flag, id, listOf, metadata, only, orEmpty, params, text } from "../params.ts";
import { route } from "../route.ts";
import { addPrice, addProduct, priceData } from "./choices.ts";
import { edit, remove } from "./editing.ts";

const shape = {
  name: z.string().min(1),
  active: flag,
  description: text,
  images: listOf(z.string()),
  marketing_features: listOf(params({ name: z.string() }, "name")),
  url: text,
  metadata,
};

export const products = [
  route(
    "POST /products",
    params({ ...shape, id, type: only("service"), default_price_data: priceData }, "name"),
    (books, given) => {
      const { default_price_data: price, type: _, ...fields } = given;
      const product = addProduct(books, fields);
      return books.announce(product, () => {
        if (price) product.default_price = addPrice(books, { ...price, product: product.id }, "default_price_data.").id;
      });
    },
  ),
  route("POST /products/:id", params({ ...shape, default_price: orEmpty(id) }), (books, given, call) => {
    if (given.default_price) books.get("price", given.default_price, "default_price");
    return edit(books, books.get("product", call.id), given);
  }),
  route("DELETE /products/:id", nothing, (books, _, call) => {
    const product = books.get("product", call.id);
    if (first(books.all("price"), 1, (price) => price.product === product.id).length > 0)
      throw notAllowed("A product that has prices can't be deleted. Set active to false instead.");
    return remove(books, product);
  }),
  retrieving("product", "products"),
  listing(
    "product",
    "products",
    { active: flag, url: z.string(), ids: listOf(id), type: z.string() },
    ({ ids, active, url, type }) => ({
      fits: (product) => matches(product, { active, url }) && (ids?.includes(product.id) ?? true) && type !== "good",
    }),
  ),
  searching("product", "products", ["active", "description", "name", "url"]),
];
