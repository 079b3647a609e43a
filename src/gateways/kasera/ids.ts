import { randomBytes, randomUUID } from "node:crypto";

/** A version 7 UUID: ids that sort by age keep index inserts cheap however large the log grows. */
function timeOrderedUuid(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}

export const newEventId = () => `evt_${timeOrderedUuid()}`;
export const newPaymentId = () => `payreq_${timeOrderedUuid()}`;
export const newSecret = () => `whsec_${randomBytes(32).toString("hex")}`;
