// How a gateway changes anything: a command reads the state and says what to write, and the engine stores that.

import type { GatewayObject, ObjectFilter } from "../../shared/objects.ts";
import type { PaymentFilter, PaymentRecord, Refund, StoredPayment } from "../../shared/payment.ts";
import type { GatewayEvent } from "../event.ts";

export interface State {
  payment(id: string): StoredPayment | undefined;
  /** Newest first, as are `objects`. */
  payments(filter: PaymentFilter, limit: number): StoredPayment[];
  lastEventOf(payment: PaymentRecord): string | undefined;
  object<Body>(kind: string, id: string): GatewayObject<Body> | undefined;
  objects<Body>(filter: ObjectFilter): GatewayObject<Body>[];
  /** The time on a clock, if there is such a clock. Null is the main one. */
  timeOn(clockId: string | null): number | undefined;
}

interface Effects {
  events?: GatewayEvent[];
  /** By name, when each is due on its owner's clock. Null cancels one, and one that isn't named stays. */
  timers?: Record<string, number | null>;
}

export interface PaymentWrite extends Effects {
  /** A new one has no `id` yet. */
  payment: Omit<PaymentRecord, "id"> & { id?: number };
  /** The one of its refunds that is new or has changed. */
  refund?: Refund;
  /** Calls off the events that were to follow later. */
  withdraws?: boolean;
}

export interface ObjectWrite extends Effects {
  object: GatewayObject;
}

export type Write = PaymentWrite | ObjectWrite | { newClock: { id: string; now: number } };

/** It has no effects of its own, and refuses by throwing a HookladderError. `now` is on the main clock. */
export type Command<Answer> = (state: State, now: number) => { writes: Write[]; answer: Answer };
