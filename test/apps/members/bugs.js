// Each mistake is switched on by its name in BUG. Without one the site is sound.
export const BUGS = {
  "trial-locked-out": {
    what: "Members on a trial get no access, because trialing is missing from the allowed statuses.",
    env: { TRIAL_DAYS: "14" },
  },
  "unpaid-let-in": {
    what: "Access is refused by a list of bad statuses that lacks unpaid, so it outlasts the last retry.",
  },
  "notice-ends-access": {
    what: "A cancellation planned for the period's end takes access away at once.",
  },
  "failures-add-up": {
    what: "The fourth failed payment locks the member out, and paying never resets the count.",
  },
  "seen-by-object": {
    what: "Duplicates are told by type and object id, so only a subscription's first update counts.",
  },
  "logged-before-handled": {
    what: "An event is logged before its work is done, so the retry after a failure or crash is skipped.",
  },
  "same-second-dropped": {
    what: "Subscription events apply only if strictly newer, so the second of one second is dropped.",
    env: { SIGNUP: "api" },
  },
  "payment-reactivates": {
    what: "A paid invoice marks its subscription active, even if it arrives after the cancellation.",
  },
  "customer-replaced": {
    what: "A returning member gets a new Stripe customer, so later news of the old one finds nobody.",
  },
  "both-paid-events": {
    what: "Both invoice.paid and invoice.payment_succeeded grant the period's credits.",
  },
  "first-line-only": {
    what: "Only an invoice's first line is read, which after a change of plan is a proration.",
  },
  "credits-of-todays-plan": {
    what: "Credits follow the plan that the member has when the event arrives, not the one invoiced.",
  },
  "one-grant-a-month": {
    what: "Grants are unique by member and calendar month of payment, so a second period paid in it gets none.",
  },
  "balance-is-not-payment": {
    what: "Trials are told by amount_paid being 0, so a period paid from a downgrade's balance gets no credits.",
  },
  "partial-refund-takes-all": {
    what: "Any refund, however small, takes back all of the period's credits.",
  },
  "closed-means-won": {
    what: "A closed dispute gives the credits back, even when it was lost.",
  },
};
