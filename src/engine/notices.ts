import type { EventEmitter } from "node:events";
import type { HookladderError } from "../shared/errors.ts";
import type { ApiCall } from "../shared/payment.ts";
import type { AttemptRecord } from "../store/attempts.ts";
export type Notices = EventEmitter<{
  /** Requests were logged for a delivery. */
  attempts: [deliveryId: number, attempts: AttemptRecord[]];
  /** Something was committed. */
  change: [];
  reset: [];
  /** The payment API has answered a call. */
  apiCall: [ApiCall];
  apiFaultChanged: [];
  warning: [message: string];
  storageFailed: [HookladderError];
  /** Nothing more will be sent or stored. */
  damaged: [HookladderError];
  /** Attempts have waited long for a descriptor. */
  starved: [HookladderError];
}>;
