// A gateway's part in the audit, as data: the harness plays it.

import type { PaymentDetails, PaymentFacts } from "../shared/payment.ts";
import type { PaymentStatus } from "../shared/vocabulary.ts";
import type { GatewayEvent } from "./event.ts";
import type { Forging } from "./signing/seal.ts";

/** One request about an order. */
export interface Beat {
  label: string;
  /** What becomes of the payment at the gateway first, so that its API agrees. */
  becomes?: { status?: PaymentStatus; details?: PaymentDetails };
  event(payment: PaymentFacts, at: number): GatewayEvent | undefined;
  /** Default: it has to be accepted. */
  wanted?: "forged" | "anything";
  forging?: Forging;
  /** It is sent only once the order has been fulfilled. */
  followsEffect?: boolean;
}

/** What happens to one fresh order, and how often it has to be fulfilled by the end. */
export interface Story {
  beats: Beat[];
  effects: 0 | 1;
  severity?: "warn";
  /** Another check whose failure would cause this one's. */
  explainedBy?: string;
}

/** With the id of a common check, it changes that one and adds its stories. */
export interface OwnCheck {
  id: string;
  sends?: string;
  sound?: string;
  consequence?: string;
  fix?: string;
  notApplicable?: string | false;
  warnsOnly?: boolean;
  stories?: Story[];
}
