import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import { hasEnded } from "../../../../shared/subscription.ts";
import type { Books } from "../../billing/books.ts";
import { cancelNow } from "../../billing/life/changing.ts";
import { addCustomer, attach, methodNamed, savedMethod } from "../../billing/life/customers.ts";
import { endSchedule } from "../../billing/life/ending.ts";
import type { Customer } from "../../billing/records.ts";
import { NO_ADDRESS } from "../../objects.ts";
import { listing, nothing, searching } from "../lists.ts";
import { id, listOf, metadata, orEmpty, params, text, whole } from "../params.ts";
import { route } from "../route.ts";
import { edit, remove } from "./editing.ts";

const address = params({ city: text, country: text, line1: text, line2: text, postal_code: text, state: text });

const shape = {
  email: orEmpty(
    z
      .string()
      .max(512)
      .regex(/^\S+@\S+$/, "is an invalid email address"),
  ),
  name: text,
  phone: text,
  description: text,
  address: orEmpty(address.transform((given) => ({ ...NO_ADDRESS, ...given }))),
  preferred_locales: listOf(z.string()),
  balance: whole(z.int()),
  invoice_prefix: z.string().regex(/^[A-Z0-9]{3,12}$/, "must be 3 to 12 capitals or digits"),
  next_invoice_sequence: whole(z.int().min(1)),
  invoice_settings: params({ default_payment_method: orEmpty(id) }),
  metadata,
};
const changes = params(shape);

function update(books: Books, customer: Customer, { invoice_settings, ...given }: z.output<typeof changes>): Customer {
  const method = invoice_settings?.default_payment_method;
  const default_payment_method =
    method && savedMethod(books, customer.id, method, "invoice_settings.default_payment_method").id;
  return edit(books, customer, { ...given, default_payment_method });
}

/** Lists leave out what is on a test clock, unless they are asked for it or for one customer's. */
export const isListed = ({ clock }: { clock?: string }, { test_clock, ...narrowing }: Record<string, unknown>) =>
  test_clock ? clock === test_clock : !clock?.startsWith("clock_") || Object.values(narrowing).some(Boolean);

export const customers = [
  route(
    "POST /customers",
    params({ ...shape, payment_method: id, test_clock: id }),
    (books, { payment_method, test_clock, ...given }) => {
      if (test_clock) books.get("test_helpers.test_clock", test_clock, "test_clock");
      const customer = addCustomer(books, {});
      return books.announce(customer, () => {
        if (payment_method) attach(books, methodNamed(books, payment_method, "payment_method"), customer.id);
        update(books, customer, given);
      });
    },
  ),
  route("POST /customers/:id", changes, (books, given, call) => update(books, books.get("customer", call.id), given)),
  route("DELETE /customers/:id", nothing, (books, _, call) => {
    const customer = books.get("customer", call.id);
    for (const each of [...books.all("subscription", { customer: call.id })])
      if (!hasEnded(each)) cancelNow(books, books.linked("subscription", each.id));
    for (const each of [...books.all("subscription_schedule", { customer: call.id })])
      if (each.status === "not_started") endSchedule(books, books.linked("subscription_schedule", each.id), "canceled");
    return remove(books, customer);
  }),
  // One that was deleted can still be asked for.
  route("GET /customers/:id", nothing, (books, _, call) => books.linked("customer", call.id)),
  listing("customer", "customers", { email: z.string(), test_clock: id }, ({ email, test_clock }) => {
    if (email === "") throw invalidField("email", "must not be empty");
    return {
      lookup: email?.toLowerCase(),
      fits: (each) => each.email === (email ?? each.email) && isListed(each, { test_clock }),
    };
  }),
  searching("customer", "customers", ["created", "email", "name", "phone"], "email"),
];
