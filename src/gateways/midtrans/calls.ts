// What the harness has to know of a call to this API, without loading it.

export const KEY_PREFIXES = { "SB-Mid-server-": "test", "Mid-server-": "live" } as const;

/** Our choice of the parameters that matter, among those that the simulator ignores. `ignored.ts` has the form. */
export const IGNORED = `
  enabled_payments credit_card.type=authorize credit_card.installment credit_card.installment_term credit_card.save_card
  credit_card.save_token_id promo_details recurring transaction_details.currency!=IDR customer_imposed_payment_fee.enable
`;
