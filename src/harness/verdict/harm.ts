// The kinds of harm, the costliest first. A check has advice of its own, and this is for a scenario or a search.

const ONCE = "in one transaction with an update that matches only an unpaid order";
const ASK = "At each event, fetch the subscription from the gateway and store what it says now.";

export const HARMS = {
  unpaid: {
    consequence: "Goods leave that nobody has paid for.",
    fix: "Fulfil only on a verified event that says paid, for the order and the amount that it names.",
  },
  "free-access": { consequence: "A subscriber keeps the service without paying.", fix: ASK },
  lost: {
    consequence: "A buyer pays, and gets nothing.",
    fix: "Answer 2xx only once the payment is stored, whatever came before it. Take up stored work again after a failure or a start.",
  },
  "locked-out": { consequence: "A subscriber who pays is locked out.", fix: ASK },
  doubled: { consequence: "An order is shipped more than once for one payment.", fix: `Ship ${ONCE}, on every path.` },
  "too-many": {
    consequence: "A subscriber gets more than the periods that were paid for.",
    fix: "Give a period's effects once: store them under the invoice's id, with a unique key.",
  },
  "too-few": {
    consequence: "A subscriber doesn't get what a paid period includes.",
    fix: "Give a period's effects for each paid invoice, in whatever order the events come.",
  },
  died: {
    consequence: "Every request that is under way is lost, and payments wait until the application is back.",
    fix: "Catch the error that its last output names, also in work that isn't awaited.",
  },
  stuck: {
    consequence: "From then on, no payment is fulfilled.",
    fix: "Find what those steps leave behind, such as a lock, or a failing job at the head of the queue.",
  },
  refused: {
    consequence: "The gateway retries a real event for nothing, and then gives it up.",
    fix: "Answer 2xx to every real event that you have stored, or had stored already.",
  },
  "wrong-plan": { consequence: "A subscriber has another plan than the one that they pay for.", fix: ASK },
  invariant: {
    consequence: "The books no longer agree with the orders.",
    fix: `Change each total ${ONCE}, and undo what an expiry did when the order is paid after all.`,
  },
  state: {
    consequence: "Buyers and staff see a status that isn't true.",
    fix: "Change an order's status only from the states that allow it, since events come in any order.",
  },
  unexpected: {
    consequence: "Something that the scenario relies on doesn't happen.",
    fix: "Compare the line with what happened. Mend the application, or the line if it asks for the wrong thing.",
  },
} as const;

export type Harm = keyof typeof HARMS;

const RANKS = Object.keys(HARMS);

/** For sorting, with the costliest first. */
export const byCost = (a: Harm = "unexpected", b: Harm = "unexpected") => RANKS.indexOf(a) - RANKS.indexOf(b);

/** Books that are off can come with any other harm. */
export const isAlike = (a: Harm | undefined, b: Harm | undefined) =>
  a !== undefined && b !== undefined && (a === b || a === "invariant" || b === "invariant");
