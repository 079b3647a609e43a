import * as z from "zod";
import { invalidField } from "../../../../shared/errors.ts";
import type { Books } from "../../billing/books.ts";
import {
  addMethod,
  addSetupIntent,
  attach,
  confirmSetup,
  methodNamed,
  replaceMethod,
  typedCard,
} from "../../billing/life/customers.ts";
import type { SetupIntent } from "../../billing/records.ts";
import { viewOf } from "../../billing/views/all.ts";
import { notAllowed } from "../../errors.ts";
import { listing, matches, nothing, pageOf, recordsOf, retrieving } from "../lists.ts";
import { flag, id, merged, metadata, only, paging, params, text, whole } from "../params.ts";
import { route } from "../route.ts";
import { edit } from "./editing.ts";

const expiry = { exp_month: whole(z.int().min(1).max(12)), exp_year: whole(z.int().min(2000)) };
const billing_details = params({ name: text, email: text, phone: text });
const newMethod = params(
  { type: only("card"), card: params({ number: id, token: id, ...expiry }), billing_details, metadata },
  "card",
);

function confirm(books: Books, intent: SetupIntent, method = intent.payment_method): SetupIntent {
  if (!method) throw invalidField("payment_method", "is required");
  confirmSetup(books, intent, methodNamed(books, method, "payment_method"));
  return intent;
}

export const paymentMethods = [
  route(
    "POST /payment_methods",
    newMethod,
    (books, { card: { number, token, ...expires }, billing_details = {}, metadata }) =>
      addMethod(books, typedCard(number ?? token ?? ""), {
        ...expires,
        billing_details,
        metadata: merged({}, metadata),
      }),
  ),
  route(
    "POST /payment_methods/:id",
    params({ card: params(expiry), billing_details, metadata }),
    (books, { card, ...given }, call) => edit(books, books.get("payment_method", call.id), { ...card, ...given }),
  ),
  route("POST /payment_methods/:id/attach", params({ customer: id }, "customer"), (books, { customer }, call) =>
    attach(books, methodNamed(books, call.id), books.get("customer", customer, "customer").id),
  ),
  route("POST /payment_methods/:id/detach", nothing, (books, _, call) => {
    const method = books.get("payment_method", call.id);
    if (!method.customer) throw notAllowed("The payment method isn't attached to a customer.");
    replaceMethod(books, books.get("customer", method.customer), null, method.id);
    books.emit(Object.assign(method, { customer: null, wasDetached: true }), "detached");
    return method;
  }),
  route("GET /payment_methods/:id", nothing, (books, _, call) => methodNamed(books, call.id)),
  listing("payment_method", "payment_methods", { customer: id, type: id }, ({ customer, type = "card" }) => ({
    customer,
    fits: () => type === "card",
  })),
  route(
    "GET /customers/:id/payment_methods",
    params({ ...paging, type: id }),
    (books, { type = "card", ...given }, { id, version }) => {
      const from = recordsOf(books, "payment_method", { customer: books.get("customer", id).id });
      return pageOf(
        from,
        given,
        `/v1/customers/${id}/payment_methods`,
        (each) => viewOf(books, each, version),
        () => type === "card",
      );
    },
  ),

  route(
    "POST /setup_intents",
    params({ customer: id, payment_method: id, confirm: flag, metadata }),
    (books, given) => {
      const { customer = null, payment_method = null } = given;
      if (customer) books.get("customer", customer, "customer");
      const intent = addSetupIntent(books, { customer, payment_method, metadata: merged({}, given.metadata) });
      return given.confirm ? confirm(books, intent) : intent;
    },
  ),
  route("POST /setup_intents/:id/confirm", params({ payment_method: id }), (books, { payment_method }, call) =>
    confirm(books, books.get("setup_intent", call.id), payment_method),
  ),
  route("POST /setup_intents/:id/cancel", params({ cancellation_reason: id }), (books, _, call) => {
    const intent = books.get("setup_intent", call.id);
    if (intent.status !== "requires_payment_method") throw notAllowed(`This SetupIntent has already ${intent.status}.`);
    books.emit(Object.assign(intent, { status: "canceled" }), "canceled");
    return intent;
  }),
  retrieving("setup_intent", "setup_intents"),
  listing("setup_intent", "setup_intents", { customer: id, payment_method: id }, ({ customer, payment_method }) => ({
    customer,
    fits: (each) => matches(each, { payment_method }),
  })),
];
