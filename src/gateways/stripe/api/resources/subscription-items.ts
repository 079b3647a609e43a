import type * as z from "zod";
import type { Books } from "../../billing/books.ts";
import { changePlan } from "../../billing/life/changing.ts";
import type { Item, Subscription } from "../../billing/records.ts";
import { itemIn } from "../../billing/views/older.ts";
import { itemView } from "../../billing/views/subscriptions.ts";
import { noSuch } from "../../errors.ts";
import { nothing, pageOf, within } from "../lists.ts";
import { id, paging, params, time } from "../params.ts";
import { route } from "../route.ts";
import { chosenEdit, itemShape, paymentBehavior, proration } from "./choices.ts";

const billing = { payment_behavior: paymentBehavior, proration_behavior: proration, proration_date: time };
const update = params({ ...itemShape, ...billing });

function ownerOf(books: Books, id: string): Subscription {
  const subscription = books.find("subscription", id.replace(/^si_(.*)_\d+$/, "sub_$1"));
  if (!subscription?.items.some((item) => item.id === id)) throw noSuch("subscription item", id);
  return books.get("subscription", subscription.id);
}

function shown(books: Books, subscription: Subscription, id: string | undefined, version: string) {
  const item = subscription.items.find((each) => each.id === id) ?? (subscription.items.at(-1) as Item);
  return itemIn(itemView(books, subscription, item), version);
}

function apply(
  books: Books,
  subscription: Subscription,
  given: z.output<typeof update> & { id?: string; deleted?: true },
): Subscription {
  const { payment_behavior, proration_behavior, proration_date } = given;
  const items = [chosenEdit(books, given, subscription.items, "")];
  changePlan(books, subscription, { items, payment_behavior, proration_behavior, proration_date });
  return subscription;
}

export const subscriptionItems = [
  route(
    "POST /subscription_items",
    params({ ...itemShape, ...billing, subscription: id }, "subscription"),
    (books, given, { version }) =>
      shown(
        books,
        apply(books, books.get("subscription", given.subscription, "subscription"), given),
        undefined,
        version,
      ),
  ),
  route("POST /subscription_items/:id", update, (books, given, { id, version }) =>
    shown(books, apply(books, ownerOf(books, id), { ...given, id }), id, version),
  ),
  route("DELETE /subscription_items/:id", params(billing), (books, given, { id }) => {
    apply(books, ownerOf(books, id), { ...given, id, deleted: true });
    return { id, object: "subscription_item", deleted: true };
  }),
  route("GET /subscription_items/:id", nothing, (books, _, { id, version }) =>
    shown(books, ownerOf(books, id), id, version),
  ),
  route(
    "GET /subscription_items",
    params({ ...paging, subscription: id }, "subscription"),
    (books, given, { version }) => {
      const subscription = books.get("subscription", given.subscription, "subscription");
      return pageOf(within(subscription.items), given, "/v1/subscription_items", ({ id }) =>
        shown(books, subscription, id, version),
      );
    },
  ),
];
