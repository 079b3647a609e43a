import type { PaymentWrite } from "./command.ts";

/** A payment has its one timer for just as long as its buyer can pay it. */
export function expiryOf(
  { status, expiresAt }: PaymentWrite["payment"],
  before = status,
  hasNextTry = false,
): PaymentWrite["timers"] {
  if (status === "pending" || hasNextTry) return { expire: expiresAt };
  return before === status ? undefined : { expire: null };
}
