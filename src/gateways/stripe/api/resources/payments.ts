// Sessions, intents, charges, refunds and disputes. Each stands on one of the simulator's payments.

import * as z from "zod";
import { badInput, type HookladderError, invalidField } from "../../../../shared/errors.ts";
import { validate } from "../../../../shared/input/validate.ts";
import type { Tree } from "../../../../shared/paths.ts";
import type { PaymentOpening, StoredPayment } from "../../../../shared/payment.ts";
import { refundPayment } from "../../../refunds.ts";
import { JSON_BODY } from "../../../signing/formats.ts";
import { type Books, newStem } from "../../billing/books.ts";
import { payAsBuyer } from "../../billing/life/checkout.ts";
import { collect } from "../../billing/life/collecting.ts";
import { attach, methodNamed } from "../../billing/life/customers.ts";
import type { Payment } from "../../billing/reader.ts";
import { cardOf } from "../../billing/views/customers.ts";
import { declineWithBuyer, NEEDS_AUTHENTICATION, testCardOf } from "../../cards.ts";
import type { StripeDetails, StripePayment } from "../../details.ts";
import { cardError, noSuch } from "../../errors.ts";
import { stripeEvents } from "../../events.ts";
import { intentOf, paymentObjectIn, refundOf, sessionOf, stageOf } from "../../objects.ts";
import type { StripeOptions } from "../../options.ts";
import { matches, pageOf, within } from "../lists.ts";
import { id, money, NOT_SIMULATED, only, paging, params, reportedIn } from "../params.ts";
import { captureMethod, capturing, readIntent, readSession, refundRequest } from "../payment-requests.ts";
import * as views from "../payment-views.ts";
import { type Answer, type Call, longRoute, route } from "../route.ts";
import { openSignup } from "./signups.ts";

type Views = (books: Books, payment: Payment, version: string) => Tree[];

const ofPayment =
  (view: (payment: Payment, version: string) => Tree[]): Views =>
  (_, payment, version) =>
    view(payment, version);
const intentViews = ofPayment(views.intentViews);

const KINDS = {
  "checkout.session": views.sessionViews,
  payment_intent: intentViews,
  charge: ofPayment(views.chargeViews),
  refund: ofPayment(views.refundViews),
  dispute: ofPayment(views.disputeViews),
} satisfies Record<string, Views>;

type Kind = keyof typeof KINDS;

function find(books: Books, kind: Kind, id: string, version: string, param?: string): { payment: Payment; view: Tree } {
  const payment = views.paymentBehind(books, id);
  const view = payment && KINDS[kind](books, payment, version).find((each) => each.id === id);
  if (!payment || !view) throw noSuch(kind, id, param);
  return { payment, view };
}

function show(call: Call<unknown>, kind: Kind, payment: Payment): Answer {
  const books = call.read();
  return call.show(books, KINDS[kind](books, payment, call.version)[0] ?? {});
}

const retrieving = (kind: Kind, path: string) =>
  longRoute(`GET /${path}/:id`, undefined, (call) => {
    const books = call.read();
    return call.show(books, find(books, kind, call.id, call.version).view);
  });

/** A session has no intent until its buyer has tried to pay. */
const isListed = (kind: Kind, { status, details }: Payment) =>
  kind !== "payment_intent" ||
  details.product === "intent" ||
  details.isWaiting ||
  status === "succeeded" ||
  status === "failed";

const listing = (kind: Kind, path: string, filters: z.ZodRawShape) =>
  route(`GET /${path}`, params({ ...paging, ...filters }), (books, given, { version }) => {
    const { limit, starting_after, ending_before, created, customer_details, ...wanted } = given as Tree;
    // A refund and a dispute name only the intent, so this is how their handlers find the order.
    const named = (wanted.payment_intent ?? wanted.charge ?? wanted.subscription) as string | undefined;
    function* from(after: string | undefined) {
      const last = after === undefined ? undefined : find(books, kind, after, version, "starting_after").payment;
      if (last) yield* within(KINDS[kind](books, last, version))(after);
      const only = named === undefined || last ? undefined : views.paymentBehind(books, named.replace(/^sub_/, "pi_"));
      for (const payment of named === undefined ? views.paymentsOf(books, last) : only ? [only] : [])
        if (isListed(kind, payment)) yield* KINDS[kind](books, payment, version);
    }
    const fits = (view: Tree) =>
      matches(
        view,
        kind === "checkout.session" && view.mode === "payment" ? { ...wanted, payment_intent: undefined } : wanted,
      ) && matches((view.customer_details as Tree | null) ?? {}, (customer_details as Tree) ?? {});
    return pageOf(from, given, `/v1/${path}`, (view) => view, fits);
  });

/** A key that is known gives the payment as it was when it was made, as Stripe replays its first answer. */
async function open(
  { host, mode, idempotency, ignored }: Call<unknown>,
  prefix: string,
  { ignored: unread, ...opening }: PaymentOpening & { ignored: string[] },
): Promise<StoredPayment> {
  ignored.push(...unread);
  const { payment } = await host.payments.open({ ...opening, mode, payment_id: prefix + newStem() }, idempotency);
  return { ...payment, status: "pending", details: opening.details ?? {} };
}

async function end(
  call: Call<unknown>,
  kind: Kind,
  refusalFor: (payment: StoredPayment) => HookladderError | undefined,
): Promise<Answer> {
  const { host, idempotency, version } = call;
  const { publicId, details } = find(call.read(), kind, call.id, version).payment;
  const endedWith = idempotency?.key;
  const isBilled = details.signup || details.invoiceId;
  const ended = await host.amend(publicId, (payment: StoredPayment & StripePayment) => {
    if (endedWith && payment.details.endedWith === endedWith) return {};
    const refusal = refusalFor(payment);
    if (refusal) throw refusal;
    const { events } = stripeEvents(host.options as StripeOptions);
    const noted = { details: { endedWith } as StripeDetails };
    return isBilled ? noted : { ...noted, status: "expired", events: (ended, at) => events(ended, "expired", at) };
  });
  if (isBilled) await host.settle(publicId, "expired", { details: {}, isAnotherTry: true });
  return show(call, kind, host.payments.find(ended.publicId));
}

/** The money is taken, unless a test card says otherwise. An invoice's payment also saves the card. */
async function confirm(
  call: Call<unknown>,
  { publicId, details }: Payment,
  methodId: string | undefined,
): Promise<Answer> {
  const { invoiceId } = details;
  // A method that isn't known is taken to pay, and is reported.
  const card = testCardOf(call.read().find("payment_method", methodId ?? "")?.card ?? methodId ?? "");
  if (card) call.ignored.splice(0, Infinity, ...call.ignored.filter((name) => name !== "payment_method"));
  if (invoiceId)
    return call.run((books) => {
      const invoice = books.get("invoice", invoiceId);
      const method = methodId === undefined ? undefined : methodNamed(books, methodId, "payment_method");
      const refused = method && declineWithBuyer(cardOf(method));
      const decline = refused
        ? payAsBuyer(books, invoice, undefined, refused)
        : collect(books, invoice, method && { method: attach(books, method, invoice.customer) });
      return call.show(
        books,
        decline && decline !== NEEDS_AUTHENTICATION
          ? cardError(decline)
          : find(books, "payment_intent", call.id, call.version).view,
      );
    });
  const decline = card && declineWithBuyer(card);
  if (decline) {
    await call.host.settle(publicId, "failed", { details: { decline } as StripeDetails, isAnotherTry: true });
    throw cardError(decline);
  }
  if (card?.decline)
    return show(
      call,
      "payment_intent",
      await call.host.amend(publicId, () => ({ status: "pending", details: { isChargeHeld: true } })),
    );
  const before = call.host.payments.find(publicId);
  // A repeat of the call that made the hold.
  if (before.details.isWaiting) return show(call, "payment_intent", before);
  if (before.status === "failed") await call.host.amend(publicId, () => ({ status: "pending" }));
  return show(call, "payment_intent", await call.host.charge(publicId));
}

const unexpectedState = (done: string, why: string) =>
  badInput(`This PaymentIntent can't be ${done}, because ${why}.`, "payment_intent_unexpected_state");

function whyNotCanceled(payment: StoredPayment & StripePayment): string | undefined {
  const { status } = intentOf(payment, stageOf(payment));
  if (payment.details.invoiceId) return "it is an invoice's. Void the invoice";
  if (status === "requires_capture") return undefined;
  if (status !== "requires_payment_method" && status !== "requires_action") return `its status is ${status}`;
  return payment.details.product === "session" ? "it is Checkout's. Expire the session" : undefined;
}

async function capture(call: Call<{ amount_to_capture?: number }>): Promise<Answer> {
  const { host, idempotency, params } = call;
  const { payment, view } = find(call.read(), "payment_intent", call.id, call.version);
  const details: StripeDetails = { endedWith: idempotency?.key };
  if (idempotency && payment.details.endedWith === details.endedWith) return show(call, "payment_intent", payment);
  if (view.status !== "requires_capture") throw unexpectedState("captured", `its status is ${view.status}`);
  const { amount_to_capture: amount = payment.amount } = params;
  if (amount > payment.amount) throw invalidField("amount_to_capture", "is more than is held", "amount_too_large");
  if (amount < payment.amount) throw invalidField("amount_to_capture", `a capture of a part ${NOT_SIMULATED}`);
  await host.settle(payment.publicId, "succeeded", { details, isAnotherTry: false });
  return show(call, "payment_intent", host.payments.find(payment.publicId));
}

const confirmation = z.object({
  payment_method: id.optional(),
  confirmation_token: id.optional(),
  capture_method: captureMethod,
});

export const payments = [
  longRoute("POST /checkout/sessions", undefined, async (call) => {
    const { params: form, host, mode, version } = call;
    if (form.mode !== "subscription" && form.mode !== "setup")
      return show(
        call,
        "checkout.session",
        await open(call, `cs_${mode}_`, readSession(form, call.read(), host.isUnderTest)),
      );
    call.ignored.splice(0, Infinity, ...call.ignored.filter((name) => name.startsWith("stripe-")), ...reportedIn(form));
    return show(
      call,
      "checkout.session",
      host.payments.find(await call.run((books) => openSignup(books, form, version))),
    );
  }),
  longRoute("POST /checkout/sessions/:id/expire", undefined, (call) =>
    end(call, "checkout.session", (payment) => {
      const { status } = sessionOf(payment, stageOf(payment));
      const why = `Only an open Checkout Session can be expired, and this one is ${status}.`;
      return status === "open" ? undefined : badInput(why, "validation_failed");
    }),
  ),
  route("GET /checkout/sessions/:id/line_items", params(paging), (books, given, { id, version }) => {
    const all = views.lineItemViews(books, find(books, "checkout.session", id, version).payment, version);
    return pageOf(within(all), given, `/v1/checkout/sessions/${id}/line_items`, (item) => item);
  }),
  retrieving("checkout.session", "checkout/sessions"),
  listing("checkout.session", "checkout/sessions", {
    payment_intent: id,
    subscription: id,
    customer: id,
    status: z.enum(["open", "complete", "expired"]),
    customer_details: params({ email: id }, "email"),
  }),

  longRoute("POST /payment_intents", undefined, async (call) => {
    const { isConfirmed, method, ...opening } = readIntent(call.params, call.host.isUnderTest);
    const payment = await open(call, "pi_", opening);
    return isConfirmed ? confirm(call, payment, method) : show(call, "payment_intent", payment);
  }),
  longRoute("POST /payment_intents/:id/confirm", undefined, async (call) => {
    const { payment_method, confirmation_token, capture_method } = validate(confirmation, call.params);
    const { payment, view } = find(call.read(), "payment_intent", call.id, call.version);
    const isRepeat = call.idempotency && view.status === "succeeded" && payment.details.invoiceId;
    if (!isRepeat && (!/^requires_(?!capture)/.test(String(view.status)) || payment.details.product === "session"))
      throw badInput(
        `This PaymentIntent can't be confirmed: its status is ${view.status}, or it is Checkout's.`,
        "payment_intent_unexpected_state",
      );
    if (!payment_method && !confirmation_token && !payment.details.invoiceId)
      throw invalidField("payment_method", "is required");
    const { isManual, ignored } = capturing(
      capture_method,
      call.host.isUnderTest || Boolean(payment.details.invoiceId),
      "capture_method",
    );
    call.ignored.push(...ignored);
    if (capture_method) await call.host.amend(payment.publicId, () => ({ details: { isManual } as StripeDetails }));
    return confirm(call, payment, payment_method);
  }),
  longRoute("POST /payment_intents/:id/cancel", undefined, (call) =>
    end(call, "payment_intent", (payment) => {
      const why = whyNotCanceled(payment);
      return why ? unexpectedState("canceled", why) : undefined;
    }),
  ),
  longRoute(
    "POST /payment_intents/:id/capture",
    params({ amount_to_capture: money, final_capture: only("true") }),
    capture,
  ),
  retrieving("payment_intent", "payment_intents"),
  listing("payment_intent", "payment_intents", { customer: id }),
  retrieving("charge", "charges"),
  listing("charge", "charges", { customer: id, payment_intent: id }),
  retrieving("dispute", "disputes"),
  listing("dispute", "disputes", { charge: id, payment_intent: id }),

  longRoute("POST /refunds", undefined, async (call) => {
    const { payment_intent, charge, ...asked } = validate(refundRequest, call.params);
    const [kind, id] =
      charge === undefined ? (["payment_intent", payment_intent] as const) : (["charge", charge] as const);
    if (id === undefined) throw invalidField(kind, "is required");
    const { publicId } = find(call.read(), kind, id, call.version, kind).payment;
    const { payment, refund } = await refundPayment(call.host, publicId, { ...asked, key: call.idempotency?.key });
    return call.show(call.read(), paymentObjectIn(refundOf(payment, refund), payment, call.version));
  }),
  retrieving("refund", "refunds"),
  listing("refund", "refunds", { charge: id, payment_intent: id }),

  longRoute("GET /events/:id", undefined, ({ host, id, mode }) => {
    const event = JSON_BODY.decode(host.eventBody(id) ?? "");
    if (event?.livemode !== (mode === "live")) throw noSuch("event", id);
    return { status: 200, body: event };
  }),
];
