import type Stripe from "stripe";
import type { Tree } from "../../shared/paths.ts";
import type { Refund } from "../../shared/payment.ts";
import { unixSeconds } from "../../shared/time.ts";
import type { Mode, Outcome } from "../../shared/vocabulary.ts";
import type { GatewayEvent } from "../event.ts";
import { plainIds } from "../ids.ts";
import { isDelayed, type StripePayment } from "./details.ts";
import { disputeOf } from "./disputes.ts";
import { chargeOf, heldChargeOf, intentOf, paymentObjectIn, refundOf, type Stage, sessionOf } from "./objects.ts";
import type { StripeOptions } from "./options.ts";

const typesOf = <Kind extends string, What extends string>(kind: Kind, ...all: What[]) =>
  all.map((what) => `${kind}.${what}` as const);

export const STRIPE_EVENT_TYPES = [
  "checkout.session.completed",
  "checkout.session.async_payment_succeeded",
  "checkout.session.async_payment_failed",
  "checkout.session.expired",
  "payment_intent.succeeded",
  "payment_intent.processing",
  "payment_intent.payment_failed",
  "payment_intent.canceled",
  "charge.succeeded",
  "charge.refunded",
  "refund.created",
  "charge.dispute.created",
  "charge.dispute.funds_withdrawn",
  "charge.dispute.closed",
  "charge.dispute.funds_reinstated",
  "charge.failed",
  "charge.captured",
  "payment_intent.amount_capturable_updated",
  "payment_intent.created",
  "payment_intent.requires_action",
  ...typesOf("customer", "created", "updated", "deleted"),
  ...typesOf("customer.subscription", "created", "updated", "deleted", "paused", "resumed", "trial_will_end"),
  ...typesOf("customer.discount", "created", "deleted"),
  ...typesOf("invoice", "created", "updated", "deleted", "upcoming", "finalized", "paid", "voided"),
  ...typesOf("invoice", "payment_succeeded", "payment_failed", "payment_action_required", "marked_uncollectible"),
  "invoice_payment.paid",
  ...typesOf("invoiceitem", "created", "deleted"),
  ...typesOf("subscription_schedule", "created", "updated", "released", "completed", "canceled"),
  ...typesOf("payment_method", "attached", "detached", "updated"),
  ...typesOf("setup_intent", "created", "succeeded", "canceled"),
  ...typesOf("product", "created", "updated", "deleted"),
  ...typesOf("price", "created", "updated"),
  ...typesOf("coupon", "created", "updated", "deleted"),
  ...typesOf("promotion_code", "created", "updated"),
  "billing_portal.session.created",
  ...typesOf("test_helpers.test_clock", "created", "advancing", "ready", "deleted"),
] as const satisfies Stripe.Event.Type[];

export type StripeEventType = (typeof STRIPE_EVENT_TYPES)[number];

const DISPUTE_NEWS = {
  open: ["charge.dispute.created", "charge.dispute.funds_withdrawn"],
  won: ["charge.dispute.closed", "charge.dispute.funds_reinstated"],
  lost: ["charge.dispute.closed"],
} as const;

export const STRIPE_EVENT_IDS = plainIds("evt_");

type News = [type: StripeEventType, object: Tree];

export const envelopeOf = (
  { id, type, version, mode, at }: { id: string; type: string; version: string; mode: Mode; at: number },
  data: Tree,
): Tree => ({
  id,
  object: "event",
  api_version: version,
  created: unixSeconds(at),
  data,
  livemode: mode === "live",
  pending_webhooks: 1,
  request: { id: null, idempotency_key: null },
  type,
});

function newsOf(payment: StripePayment, stage: Stage): { intent: News[]; session: News[] } {
  const intent = (type: News[0], as = stage): News => [type, intentOf(payment, as)];
  const session = (type: News[0]): News[] => [[type, sessionOf(payment, stage)]];
  const isLate = isDelayed(payment);
  if (payment.amount === 0 && stage !== "expired")
    return { intent: [], session: stage === "succeeded" ? session("checkout.session.completed") : [] };
  if (payment.details.isManual && stage === "waiting")
    return {
      intent: [["charge.succeeded", heldChargeOf(payment)], intent("payment_intent.amount_capturable_updated")],
      session: session("checkout.session.completed"),
    };
  if (payment.details.isManual && payment.details.isWaiting) {
    const captured: News[] = [["charge.captured", chargeOf(payment)], intent("payment_intent.succeeded")];
    return { intent: stage === "succeeded" ? captured : [intent("payment_intent.canceled", "canceled")], session: [] };
  }
  if (stage === "waiting")
    return { intent: [intent("payment_intent.processing")], session: session("checkout.session.completed") };
  if (stage === "succeeded")
    return {
      intent: [["charge.succeeded", chargeOf(payment)], intent("payment_intent.succeeded")],
      session: session(isLate ? "checkout.session.async_payment_succeeded" : "checkout.session.completed"),
    };
  // A session that is complete can't expire, so money that never comes is a failure.
  if (stage === "failed" || (isLate && payment.details.isWaiting))
    return {
      intent: [intent("payment_intent.payment_failed", "failed")],
      session: isLate ? session("checkout.session.async_payment_failed") : [],
    };
  return { intent: [], session: session("checkout.session.expired") };
}

export function stripeEvents({ api_version, product, fulfils_on }: StripeOptions) {
  function eventOf(
    payment: StripePayment,
    at: number,
    [type, object]: News,
    id = STRIPE_EVENT_IDS.make(),
  ): GatewayEvent {
    const inVersion = (version: string) =>
      envelopeOf({ id, type, version, mode: payment.mode, at }, { object: paymentObjectIn(object, payment, version) });
    return { id, type, payload: inVersion(api_version), inVersion };
  }

  function stageNews(payment: StripePayment, stage: Stage): News[] {
    const { intent, session } = newsOf(payment, stage);
    if ((payment.details.product ?? product) === "intent")
      return intent.length > 0 ? intent : [["payment_intent.canceled", intentOf(payment, "canceled")]];
    return fulfils_on === "intent" ? [...session, ...intent] : [...intent, ...session];
  }

  return {
    eventOf,
    waitingEvents: (payment: StripePayment, at: number) =>
      stageNews(payment, "waiting").map((news) => eventOf(payment, at, news)),
    events(payment: StripePayment, outcome: Outcome, at: number, id?: string): GatewayEvent[] {
      const hasYetToWait = isDelayed(payment) && !payment.details.isWaiting && outcome !== "expired";
      const all = [...(hasYetToWait ? stageNews(payment, "waiting") : []), ...stageNews(payment, outcome)];
      return all.map((news, index) => eventOf(payment, at, news, index === all.length - 1 ? id : undefined));
    },
    disputeEvents(payment: StripePayment, at: number): GatewayEvent[] {
      const { dispute } = payment.details;
      return dispute
        ? DISPUTE_NEWS[dispute.status].map((type) => eventOf(payment, at, [type, disputeOf(payment, dispute)]))
        : [];
    },
    refundEvents: (payment: StripePayment, refund: Refund) => [
      eventOf(payment, refund.at, ["refund.created", refundOf(payment, refund)]),
      eventOf(payment, refund.at, ["charge.refunded", chargeOf(payment)]),
    ],
  };
}
