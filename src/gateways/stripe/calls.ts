// What the harness has to know of a call to this API, without loading it.

import { DAY_MS } from "../../shared/time.ts";

/** Stripe may forget an idempotency key after this long. The simulator always does. */
export const KEY_LIFE_MS = DAY_MS;

export const KEY_PREFIXES = { sk_test_: "test", sk_live_: "live", rk_test_: "test", rk_live_: "live" } as const;

/** Our choice of the parameters that matter, among those that a one-off payment's calls ignore. `ignored.ts` has the form. */
export const IGNORED = `
  allow_promotion_codes automatic_tax.enabled optional_items adaptive_pricing.enabled
  line_items.*.tax_rates line_items.*.dynamic_tax_rates line_items.*.adjustable_quantity.enabled line_items.*.price_data.recurring
  line_items.*.price_data.product line_items.*.price_data.product_data.metadata line_items.*.metadata
  customer_account customer_creation=always invoice_creation.enabled after_expiration.recovery.enabled
  custom_fields shipping_address_collection phone_number_collection.enabled
  confirmation_method=manual payment_method confirmation_token setup_future_usage
  application_fee_amount transfer_data on_behalf_of
  payment_intent_data.setup_future_usage payment_intent_data.application_fee_amount
  payment_intent_data.transfer_data payment_intent_data.on_behalf_of
  managed_payments.enabled subscription_data setup_intent_data payment_method_data error_on_requires_action
  payment_method_options.card.capture_method payment_method_options.card.setup_future_usage
  origin=customer_balance reverse_transfer refund_application_fee stripe-account stripe-context
`;
