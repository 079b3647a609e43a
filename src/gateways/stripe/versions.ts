// The releases of Stripe's API that moved something which is simulated. A version begins with its date, so they sort.

import * as z from "zod";

export const apiVersion = z
  .string()
  .regex(/^\d{4}-\d\d-\d\d(?:\.[a-z]+)?$/, "must be a version such as 2026-12-16.endive");

/** Moved a subscription's period to its items, and an invoice's subscription and payment. */
export const BASIL = "2025-03-31";
/** Made flexible billing the default, and moved a discount's coupon. */
export const CLOVER = "2025-09-30";
/** Renamed Checkout's `ui_mode`. */
export const DAHLIA = "2026-03-25";
