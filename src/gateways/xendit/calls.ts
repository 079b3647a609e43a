// What the harness has to know of a call to this API, without loading it.

export const KEY_PREFIXES = { xnd_development_: "test", xnd_production_: "live" } as const;

/** Our choice of the parameters that matter, among those that the simulator ignores. `ignored.ts` has the form. */
export const IGNORED = `
  payment_methods callback_virtual_account_id capture_method=MANUAL allow_save_payment_method!=DISABLED allowed_payment_channels
  payment_token_id for-user-id with-split-rule with-fee-rule
`;
