// How a gateway changes anything: a command reads the state and says what to write, and the engine stores that.

import type { EventNote, GatewayObject, ObjectFilter } from "../../shared/objects.ts";
import type { PaymentFilter, PaymentRecord, Refund, StoredPayment } from "../../shared/payment.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import type { GatewayEvent } from "../event.ts";
import type { OwnClock } from "./own-clock.ts";

export interface State {
  payment(id: string): StoredPayment | undefined;
  /** Newest first, as are `objects`. */
  payments(filter: PaymentFilter, limit: number): StoredPayment[];
  lastEventOf(payment: PaymentRecord): string | undefined;
  object<Body>(kind: string, id: string): GatewayObject<Body> | undefined;
  objects<Body>(filter: ObjectFilter): GatewayObject<Body>[];
  /** The time on a clock, if there is such a clock. Null is the main one. */
  timeOn(clockId: string | null): number | undefined;
  /** Newest first. One that was written in several versions is there once for each. */
  eventsOf(objectId: string, limit: number): EventNote[];
  /** When the last of its endpoints acknowledged an event: 0 if it had none, and undefined while one still hasn't. */
  acknowledgedAt(eventId: string): number | undefined;
  /** The API versions that endpoints have of their own. */
  versionsIn(mode: Mode): string[];
  baseUrl(): string;
  /** The clock that a new subscriber goes onto, while the harness signs one up. */
  lentClock(): string | undefined;
  ownClock(id: string): OwnClock | undefined;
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

/** Events apart from the writes that they tell of, for a command that needs them in an order of its own. */
export interface EventWrite {
  mode: Mode;
  events: GatewayEvent[];
  objectId: string | null;
  /** The public id of the payment that they are about. */
  paymentId?: string;
  clockId?: string;
}

export type Write =
  | PaymentWrite
  | ObjectWrite
  | EventWrite
  | { newClock: { id: string; now: number } }
  /** Removes a clock, with all that is on it. */
  | { oldClock: string }
  /** For the log, from work that has nobody to refuse. */
  | { warning: string };

/** It has no effects of its own, and refuses by throwing a HookladderError. `now` is on the main clock. */
export type Command<Answer> = (state: State, now: number) => { writes: Write[]; answer: Answer };
