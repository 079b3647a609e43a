// A subscriber under test starts in the past, while the application speaks of the real now.

import { unixSeconds } from "../../../../shared/time.ts";
import type { Books } from "../books.ts";
import type { Customer, ItemChoice, Terms } from "../records.ts";

/** A customer who subscribes while a clock is lent goes onto it. */
export function joinLentClock(books: Books, customer: Customer | undefined): void {
  const lent = books.state.lentClock();
  if (!lent || customer?.clock) return;
  books.follow(lent);
  if (customer) books.save(customer).clock = lent;
}

/** Moves the plan's dates back with the clock, and swaps its price if the clock says so. */
export function onOwnClock<Plan extends Terms & { items: ItemChoice[] }>(books: Books, plan: Plan): Plan {
  const own = books.ownClock;
  if (!own) return plan;
  const behind = unixSeconds(books.mainNowMs) - books.now;
  const { trial_end, billing_cycle_anchor: anchor, items } = plan;
  return {
    ...plan,
    trial_end: trial_end && trial_end - behind,
    billing_cycle_anchor: anchor && anchor - behind,
    items: items.map((item, index) => (index === 0 && own.price ? { ...item, price: own.price } : item)),
  };
}
