import { type Tree, withValues } from "../shared/paths.ts";
import type { PaymentDetails, PaymentRecord, Refund } from "../shared/payment.ts";
import type { PaymentStatus } from "../shared/vocabulary.ts";

export interface GatewayEvent {
  id: string;
  type: string;
  payload: Tree;
  /** The payload for an endpoint that has an API version of its own. */
  inVersion?(version: string): Tree;
  /** What the signer will need besides the id and the body. It is stored with the event. */
  context?: string;
  /** For one that follows by itself, this much later. */
  laterMs?: number;
}

export interface Amendment {
  status?: PaymentStatus;
  expiresAt?: number;
  externalId?: string;
  details?: PaymentDetails;
  /** A new one, or a new form of one that the payment has. */
  refund?: Refund;
  events?(amended: PaymentRecord, at: number): GatewayEvent[];
  /** Calls off the events that were to follow later. */
  withdraws?: boolean;
}

/** Of an outcome's events, the one that a handler is meant to act on. */
export const primaryEvent = (events: GatewayEvent[]) => events.findLast(({ laterMs }) => !laterMs);

export const edited = ({ inVersion, ...event }: GatewayEvent, values: Tree): GatewayEvent => ({
  ...event,
  payload: withValues(event.payload, values),
  ...(inVersion && { inVersion: (version) => withValues(inVersion(version), values) }),
});
