import type Stripe from "stripe";
import type { Tree } from "../../shared/paths.ts";
import type { Dispute } from "../../shared/payment.ts";
import { DAY_MS, unixSeconds } from "../../shared/time.ts";
import { type StripePayment, stemOf } from "./details.ts";
import { inOrder } from "./objects.ts";

/** Stripe gives 7 to 21 days, by the card's network. */
const TIME_TO_ANSWER_MS = 14 * DAY_MS;

const EVIDENCE_FIELDS = `access_activity_log appeal billing_address cancellation_policy cancellation_policy_disclosure
  cancellation_rebuttal customer_communication customer_email_address customer_name customer_purchase_ip customer_signature
  duplicate_charge_documentation duplicate_charge_explanation duplicate_charge_id product_description receipt refund_policy
  refund_policy_disclosure refund_refusal_explanation service_date service_documentation shipping_address shipping_carrier
  shipping_date shipping_documentation shipping_tracking_number uncategorized_file uncategorized_text`;

const NO_EVIDENCE = {
  ...Object.fromEntries(EVIDENCE_FIELDS.split(/\s+/).map((name) => [name, null])),
  enhanced_evidence: {},
} as Stripe.Dispute.Evidence;

export function disputeOf({ publicId, currency, mode }: StripePayment, { status, amount, at }: Dispute): Tree {
  const stem = stemOf(publicId);
  return inOrder({
    id: `du_${stem}`,
    object: "dispute",
    amount,
    balance_transactions: [],
    charge: `ch_${stem}`,
    created: unixSeconds(at),
    currency: currency.toLowerCase(),
    enhanced_eligibility_types: [],
    evidence: NO_EVIDENCE,
    evidence_details: {
      due_by: unixSeconds(at + TIME_TO_ANSWER_MS),
      enhanced_eligibility: {},
      has_evidence: false,
      past_due: false,
      submission_count: 0,
      submission_method: "not_submitted",
    },
    intended_submission_method: null,
    is_charge_refundable: status === "won",
    livemode: mode === "live",
    metadata: {},
    payment_intent: `pi_${stem}`,
    reason: "fraudulent",
    status: status === "open" ? "needs_response" : status,
  } satisfies Stripe.Dispute);
}
