import type { Outcome } from "../../shared/vocabulary.ts";
import type { CaseStep, OwnCheck } from "../testing.ts";
import { stripeEvents } from "./events.ts";
import type { StripeOptions } from "./options.ts";

export function stripeChecks(options: StripeOptions): OwnCheck[] {
  const { events, waitingEvents } = stripeEvents(options);
  const told = (label: string, status: Outcome): CaseStep => ({
    label,
    becomes: { status },
    event: (payment, at) => events(payment, status, at).at(-1),
  });
  const unpaid: CaseStep = {
    label: "a payment that is complete but not yet paid",
    becomes: { details: { method: "delayed", isWaiting: true } },
    event: (payment, at) => waitingEvents(payment, at).at(-1),
  };
  const each = [0, 1, 2].map(
    (index): CaseStep => ({
      label: "the charge's, the intent's and the session's events of one payment",
      becomes: { status: "succeeded" },
      event: (payment, at) => events(payment, "succeeded", at)[index],
    }),
  );
  const verify =
    "Have Stripe's library construct the event from the raw body, the header and your secret, on every request. Answer 400 when it throws.";
  return [
    { id: "unsigned", fix: verify },
    { id: "wrong-secret", fix: verify },
    {
      id: "raw-body",
      fix: 'Give constructEvent the request\'s raw bytes. In Express, put express.raw({ type: "application/json" }) on this route, before express.json().',
    },
    { id: "stale", fix: "Leave constructEvent's tolerance at its 300 seconds. Real retries are signed afresh." },
    {
      id: "malformed-header",
      fix: "Catch every error of constructEvent, not only StripeSignatureVerificationError, and answer 400.",
    },
    {
      id: "legacy-downgrade",
      sends: "a valid digest under `v0` alone",
      consequence: "A scheme that Stripe doesn't stand behind is trusted.",
      fix: "Read only the v1 entries of Stripe-Signature, as constructEvent does.",
      cases: [
        {
          explainedBy: "wrong-secret",
          steps: [
            {
              ...told("a signature that has only a v0", "succeeded"),
              becomes: undefined,
              wanted: "forged",
              forging: { rewrite: (honest) => honest.replaceAll("v1=", "v0=") },
            },
          ],
        },
      ],
    },
    ...["wrong-amount", "wrong-currency"].map((id) => ({
      id,
      warnsOnly: true,
      weight:
        "A buyer can't change the price that your server gave Stripe, and discounts, tax and shipping rightly do.",
    })),
    {
      id: "refund",
      fix: "Handle charge.refunded. It comes for a partial refund too, and only a full one has refunded: true. To find the order, list the Checkout Sessions by its payment_intent.",
    },
    {
      id: "dispute",
      fix: "Handle charge.dispute.created and charge.dispute.closed, and end the order when the status is lost.",
    },
    { id: "wrong-mode", notApplicable: "A Stripe endpoint has one mode, and a secret of its own." },
    {
      id: "second-event",
      fix: "Guard the order, not the event's id: one payment has several events, and Stripe may send one of them under two ids.",
      cases: [each, each.toReversed()].map((steps) => ({ explainedBy: "duplicate", steps })),
    },
    {
      id: "async-payment",
      sends: "a delayed payment that is complete but unpaid, and then its success or its failure",
      sound: "fulfils only when the money has come",
      consequence: "A bank debit that bounces days later has bought the goods, or one that succeeds never does.",
      fix: 'On checkout.session.completed, fulfil only if payment_status isn\'t "unpaid". Also fulfil on checkout.session.async_payment_succeeded. If you take only cards, set gateway_options.delayed_methods to false.',
      notApplicable: !options.delayed_methods && "The application takes no delayed method.",
      cases: [
        { steps: [unpaid] },
        { steps: [unpaid, told("the failure of a delayed payment", "failed")] },
        {
          explainedBy: "duplicate",
          steps: [unpaid, told("the success of a delayed payment", "succeeded")],
        },
      ],
    },
  ];
}
