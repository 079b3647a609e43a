// What the harness has to know of a call to this API, without loading it.

export const KEY_PREFIXES = { sk_test_: "test", sk_live_: "live", rk_test_: "test", rk_live_: "live" } as const;

/** Our choice of the parameters that matter, among those that a one-off payment's calls ignore. `ignored.ts` has the form. */
export const IGNORED = `
  discounts allow_promotion_codes automatic_tax.enabled shipping_options.*.shipping_rate optional_items adaptive_pricing.enabled
  line_items.*.tax_rates line_items.*.dynamic_tax_rates line_items.*.adjustable_quantity.enabled line_items.*.price_data.recurring
  line_items.*.price_data.product line_items.*.price_data.product_data.metadata line_items.*.metadata
  customer_account customer_creation=always invoice_creation.enabled after_expiration.recovery.enabled
  custom_fields shipping_address_collection phone_number_collection.enabled
  capture_method=manual confirmation_method=manual payment_method confirmation_token setup_future_usage
  application_fee_amount transfer_data on_behalf_of
  payment_intent_data.capture_method=manual payment_intent_data.setup_future_usage payment_intent_data.application_fee_amount
  payment_intent_data.transfer_data payment_intent_data.on_behalf_of
  reverse_transfer refund_application_fee stripe-account stripe-context
`;
