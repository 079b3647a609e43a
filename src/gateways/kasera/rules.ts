import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../shared/time.ts";
import type { Outcome } from "../../shared/vocabulary.ts";

export const EVENT_TYPES = ["payment.paid", "payment.expired", "payment.failed"] as const;
export type EventType = (typeof EVENT_TYPES)[number];
export const PING_TYPE = "test.ping";

export const EVENT_TYPE_OF: Record<Outcome, EventType> = {
  succeeded: "payment.paid",
  expired: "payment.expired",
  failed: "payment.failed",
};

export const ENDPOINTS_PER_MODE = 5;
export const ROTATION_GRACE_MS = 24 * HOUR_MS;

export const DEFAULT_DEADLINE_MS = 10 * SECOND_MS;
export const DEFAULT_EXPIRY_MS = HOUR_MS;
export const MAX_AMOUNT = 1_000_000_000;
export const MAX_LABEL_LENGTH = 64;
export const MAX_BODY_BYTES = 1024 * 1024;

/** The provider publishes only "seven attempts in about 33 hours"; these gaps are our reading of it. */
export const DEFAULT_LADDER_MS: readonly number[] = [1, 5, 30, 150, 360, 1440].map((minutes) => minutes * MINUTE_MS);
