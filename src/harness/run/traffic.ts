import type { ApiCall } from "../../shared/payment.ts";

/** What has passed between the simulator and the application. */
export interface Traffic {
  apiCalls: number;
  lastApiCall?: ApiCall;
  /** Webhooks that were sent and have had no answer, so far or at all. */
  unanswered: number;
}
