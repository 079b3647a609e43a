import type { PaymentStatus } from "../../shared/vocabulary.ts";
import type { PaymentWrite } from "./command.ts";

/** A payment has its one timer for just as long as it is pending. */
export function expiryOf(
  { status, expiresAt }: PaymentWrite["payment"],
  before?: PaymentStatus,
): PaymentWrite["timers"] {
  if (status === "pending") return { expire: expiresAt };
  return before === "pending" ? { expire: null } : undefined;
}
