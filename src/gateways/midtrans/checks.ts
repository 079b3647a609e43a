import type { Tree } from "../../shared/paths.ts";
import type { PaymentStatus } from "../../shared/vocabulary.ts";
import { edited, primaryEvent } from "../event.ts";
import type { CaseStep, CheckCase, OwnCheck } from "../testing.ts";
import { notification, notificationsOf } from "./notifications.ts";
import type { MidtransDetails, TransactionStatus } from "./transaction.ts";

type Becomes = { status?: PaymentStatus; details?: MidtransDetails };

const told = (label: string, status: TransactionStatus, becomes?: Becomes): CaseStep => ({
  label,
  becomes,
  event: (payment, at) => notification(payment, status, at),
});

const forged = (label: string, status: TransactionStatus, values: Tree): CaseStep => ({
  label,
  wanted: "anything",
  event: (payment, at) => edited(notification(payment, status, at), values),
});

const CARD = { method: "credit_card" };
const VERIFY =
  "Compare signature_key with the SHA-512 of order_id + status_code + gross_amount + your server key. Or go only by what transaction.notification() gives, which asks the status API.";

/** `fixed` is the method of an application that charges through the Core API. */
export function midtransChecks(fixed: string | undefined): OwnCheck[] {
  const paidBy = (label: string, details: MidtransDetails): CheckCase => ({
    explainedBy: "genuine",
    steps: [told(label, "settlement", { status: "succeeded", details })],
  });
  const takesCards = (fixed ?? CARD.method) === CARD.method;
  return [
    { id: "unsigned", fix: VERIFY },
    { id: "wrong-secret", fix: VERIFY },
    {
      id: "malformed-header",
      fix: "Check that signature_key is text of the right length before you compare it: constant-time comparisons throw on other input.",
    },
    { id: "ping", fix: "Answer 2xx when the order isn't yours, and when the status API answers 404." },
    {
      id: "unknown-order",
      warnsOnly: true,
      weight: "Midtrans gives up on it within a few retries, and no money is lost.",
    },
    {
      id: "wrong-amount",
      warnsOnly: true,
      weight:
        "A buyer can't change the amount that your server gave Midtrans. It takes a mistake on your side, such as an order that is edited afterwards.",
    },
    { id: "wrong-currency", notApplicable: "A Midtrans transaction is in the currency that the application gave it." },
    { id: "second-event", notApplicable: "A notification has no id, and an order_id is paid only once." },
    {
      id: "duplicate",
      fix: "Fulfil in an update that matches only an unpaid order_id, and answer 2xx when it matches none.",
    },
    {
      id: "dependency-down",
      fix: "Answer 503 unless the notification is stored: Midtrans retries a 503 four times, and a 500 only once.",
    },
    {
      id: "extra-fields",
      cases: fixed
        ? []
        : [
            paidBy("a settlement without fraud_status", { method: "cstore" }),
            paidBy("a Permata settlement, which has no va_numbers", { method: "bank_transfer", bank: "permata" }),
          ],
      fix: "Require only the fields that every method has. A missing fraud_status means that all is well.",
    },
    {
      id: "not-paid",
      fix: 'Fulfil only on settlement, or on capture with fraud_status "accept". Answer 2xx to the rest.',
      cases: [
        { steps: [told("pending", "pending")] },
        { steps: [told("cancel", "cancel", { status: "canceled" })] },
        // Midtrans no longer documents this state.
        ...(takesCards
          ? [
              {
                severity: "warn",
                steps: [
                  told("a capture under a fraud challenge", "capture", { details: { ...CARD, isChallenged: true } }),
                ],
              } satisfies CheckCase,
            ]
          : []),
      ],
    },
    {
      id: "event-order",
      fix: "Never change an order that is paid because of a pending or an expire: notifications come in any order.",
      cases: [
        {
          explainedBy: "not-paid",
          steps: [
            {
              label: "a real paid notification",
              becomes: { status: "succeeded" },
              event: (payment, at) => primaryEvent(notificationsOf(payment, "succeeded", at)),
            },
            { ...told("a pending after the payment", "pending"), followsEffect: true },
          ],
        },
      ],
    },
    {
      id: "status-swap",
      weight: "Anyone who has seen one pending notification can send this.",
      sends:
        "a genuine `pending` whose `transaction_status` alone was changed to `settlement`, or to a value of another type",
      sound: "has no effect",
      consequence:
        "The signature doesn't cover transaction_status, so whoever sees a pending notification can make it a paid one.",
      fix: 'Also require status_code "200", which is signed. Or go by the status API.',
      // A loose comparison takes each of the others for "settlement".
      cases: ["settlement", true, 0, ["settlement"]].map((transaction_status) => ({
        explainedBy: "not-paid",
        steps: [
          forged(`a pending notification that says ${JSON.stringify(transaction_status)}`, "pending", {
            transaction_status,
          }),
        ],
      })),
    },
    {
      id: "capture-then-settlement",
      sends: "a card's `capture`, and then its `settlement`",
      sound: "fulfils once",
      consequence: "Every card payment is told as paid twice, a day apart, and its order is shipped twice.",
      fix: "Guard the order_id, not the pair of transaction_id and transaction_status.",
      notApplicable: !takesCards && "The application's orders aren't paid by card.",
      cases: [
        {
          explainedBy: "duplicate",
          steps: [
            told("a capture", "capture", { status: "succeeded", details: CARD }),
            told("a settlement after the capture", "settlement", { details: { isSettled: true } }),
          ],
        },
      ],
    },
    {
      id: "retry-after-deny",
      sends: "two `deny`s and then a `settlement` for one order, each with its own `transaction_id`",
      sound: "fulfils once",
      consequence: "A buyer whose first card is declined pays in another way, and gets nothing.",
      fix: "Don't treat deny as final: one Snap order can have several tries. Key on order_id, not on transaction_id.",
      notApplicable: fixed !== undefined && "A Core API charge has only one try.",
      cases: [
        {
          explainedBy: "not-paid",
          steps: [
            told("a deny", "deny", { status: "failed", details: CARD }),
            told("a second deny", "deny", { details: { attempt: 1 } }),
            told("a settlement after two denies", "settlement", {
              status: "succeeded",
              details: { method: "qris", attempt: 2 },
            }),
          ],
        },
      ],
    },
  ];
}
