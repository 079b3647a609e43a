// What becomes of a billing call's parameter that Stripe takes and the simulator doesn't read. The sorting is ours.

const names = (text: string) => new Set(text.trim().split(/\s+/));

/** They change neither the money nor the flow. */
export const HARMLESS = names(`
  account_tax_ids address allow_redisplay allowed_payment_method_types automatic_payment_methods
  billing_address_collection branding_settings business_name business_profile cancellation_reason consent_collection
  custom_text customer_details customer_update cvc default_allowed_updates description effective_at
  excluded_payment_method_types feedback_option flexible footer images individual_name integration_identifier
  invoice_history invoice_settings issuer locale login_page mandate mandate_data metadata name name_collection networks
  off_session origin_context package_dimensions payment_method_configuration payment_method_options payment_method_types
  permissions radar_options redirect_on_completion rendering rendering_options return_url saved_payment_method_options
  shippable shipping shipping_details statement_descriptor submit_type tax tax_behavior tax_code tax_details tax_exempt
  tax_id tax_id_collection tax_id_data unit_label usage use_stripe_sdk validate wallet_options
`);

/** The call goes on without them, and they are reported. */
export const REPORTED = names(`
  adaptive_pricing adjustable_quantity after_expiration automatic_tax currency_options custom_fields default_tax_rates
  dynamic_tax_rates invoice_creation managed_payments optional_items payment_method_data phone_number_collection
  restrictions retention schedule_at_period_end shipping_address_collection tax_rates
`);

/** The call would come out wrong without them: metered and tiered prices, Connect, and the like. */
export const REFUSED = names(`
  add_invoice_items aggregate_usage application_fee_amount application_fee_percent applies_to attach_to_self
  automatically_finalizes_at backdate_start_date billing_cycle_anchor billing_cycle_anchor_config billing_schedules
  billing_thresholds cash_balance clear_usage confirmation_token connect coupon current_trial custom_unit_amount
  customer_account days_until_due default_payment_method default_settings default_source discounts due_date
  flow_directions forgive from_invoice invoice_items meter number on_behalf_of outstanding_usage_through pause_schedules
  payment_intent_data payment_settings pending_invoice_item_interval period plan preview_mode price_data promotion_code
  proration_date quantity quantity_decimal resume_at schedule schedule_details shipping_cost shipping_options single_use
  source start_date subscription_pause tiers tiers_mode transfer_data transform_quantity trial_from_plan
  unit_amount_decimal
`);
