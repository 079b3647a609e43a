import type { Mode } from "./vocabulary.ts";

/** Anything besides a payment that a gateway keeps, such as a customer. Only its kind reads its body. */
export interface GatewayObject<Body = unknown> {
  id: string;
  kind: string;
  mode: Mode;
  parentId: string | null;
  /** Null for the main clock. */
  clockId: string | null;
  /** What else its kind finds it by. */
  lookup?: string | null;
  body: Body;
}

export interface ObjectFilter {
  kind: string;
  mode?: Mode;
  parentId?: string;
  lookup?: string;
  /** Only those that are older than this one. */
  after?: string;
  limit?: number;
}

/** An event in an object's history. */
export interface EventNote {
  id: string;
  type: string;
  body: string;
}

/** Work that is due at a time. A payment or an object has at most one of each name. */
export interface Timer {
  kind: string;
  objectId: string;
  name: string;
  clockId: string | null;
  dueAt: number;
}

/** The kind of a payment's timers. */
export const PAYMENT_KIND = "payment";

/** Makes a second call with the same key give the first one's answer. */
export interface Idempotency {
  mode: Mode;
  key: string;
  request: unknown;
  /** After this long the key is forgotten. */
  lifeMs?: number;
}
