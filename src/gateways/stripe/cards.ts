// Stripe's test cards, and how each is declined.

export interface Decline {
  code: string;
  decline_code: string;
  message: string;
}

export interface TestCard {
  number: string;
  /** What follows `pm_card_` or `tok_`. */
  names: string[];
  brand: string;
  label: string;
  decline?: Decline;
  /** Whether one that is declined can still be saved for a customer. */
  attaches?: boolean;
}

const declined = (decline_code: string, message = "Your card was declined.", code = "card_declined") => ({
  code,
  decline_code,
  message,
});

export const DECLINED = declined("generic_decline");

/** A buyer who is there authenticates. A renewal has nobody to ask. */
export const NEEDS_AUTHENTICATION = declined(
  "authentication_required",
  "Your card was declined. This transaction requires authentication.",
  "authentication_required",
);

const visa = (number: string, names: string, label: string, more?: Partial<TestCard>): TestCard => ({
  number,
  names: names.split(" "),
  brand: "visa",
  label,
  ...more,
});

export const VISA = visa("4242424242424242", "visa us", "pays");

export const TEST_CARDS: TestCard[] = [
  VISA,
  visa("4000056655665556", "visa_debit", "pays"),
  visa("5555555555554444", "mastercard", "pays", { brand: "mastercard" }),
  visa("378282246310005", "amex", "pays", { brand: "amex" }),
  visa("4000000000000341", "chargeCustomerFail", "can be saved, and every charge is declined", {
    decline: DECLINED,
    attaches: true,
  }),
  visa("4000002760003184", "authenticationRequired", "needs authentication, so renewals fail", {
    decline: NEEDS_AUTHENTICATION,
    attaches: true,
  }),
  visa("4000000000003220", "threeDSecure2Required threeDSecureRequired", "needs 3-D Secure", {
    decline: NEEDS_AUTHENTICATION,
    attaches: true,
  }),
  visa("4000000000000002", "visa_chargeDeclined chargeDeclined", "is declined", { decline: DECLINED }),
  visa("4000000000009995", "visa_chargeDeclinedInsufficientFunds chargeDeclinedInsufficientFunds", "has no funds", {
    decline: declined("insufficient_funds", "Your card has insufficient funds."),
  }),
  visa("4000000000009987", "visa_chargeDeclinedLostCard", "is lost", { decline: declined("lost_card") }),
  visa("4000000000009979", "visa_chargeDeclinedStolenCard", "is stolen", { decline: declined("stolen_card") }),
  visa("4000000000000069", "chargeDeclinedExpiredCard", "has expired", {
    decline: declined("expired_card", "Your card has expired.", "expired_card"),
  }),
];

/** By its number as typed, its payment method's id or its token. */
export function testCardOf(text: string): TestCard | undefined {
  const [digits, name = ""] = [text.replace(/[\s-]/g, ""), /^(?:pm_card|tok)_(.+)/.exec(text)?.[1]];
  return TEST_CARDS.find(({ number, names }) => number === digits || names.includes(name));
}

export const declineWithBuyer = ({ decline }: TestCard) => (decline === NEEDS_AUTHENTICATION ? undefined : decline);
