// What was done to the application to learn from it, and what its data looked like in between.

import type { Snapshot } from "../../database/rows.ts";
import type { Snapshots } from "./find-links.ts";
import type { Identity } from "./identity.ts";

export interface PaidOrder extends Identity {
  eventId: string;
}

/** An order whose event should buy nothing. */
export interface Bystander extends Identity {
  /** The last two are payments, which a handler follows a long way before it stops. */
  got: "news" | "unpaid end" | "too little" | "foreign";
}

export interface Round {
  /** The genuine payments among its events. */
  prices: number[];
  after: Snapshot;
}

export interface Lesson extends Snapshots {
  /** Those of the plain rounds. */
  examples: PaidOrder[];
  bystanders: Bystander[];
  /** Every order of the lesson. */
  orders: Identity[];
  /** Those of the examples, one for each. The first is `one`, and the last ends `two`. */
  plain: Round[];
  /** They follow `made` in this order. */
  rounds: { one: Round; two: Round; harmless: Round; foreign: Round };
}
