import type { GatewayEvent } from "../event.ts";

export interface OwnClockTerms {
  /** The bank declines a first payment that the application takes by itself. */
  declines?: boolean;
  /** The card has stopped working, so every renewal fails. */
  failsRenewals?: boolean;
  /** After the last retry the subscription stays, as unpaid, whatever the account's setting. */
  leavesUnpaid?: boolean;
  /** Is bought in place of the price that the application names. */
  price?: string;
  /** The names of moved fields that its objects have in both places. */
  borrows?: string[];
}

/** It runs behind the main clock, and its events go to `hear` and to no endpoint. */
export interface OwnClock extends OwnClockTerms {
  hear(event: GatewayEvent, objectId: string | null): void;
}
