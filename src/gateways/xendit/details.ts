import { randomBytes } from "node:crypto";
import type { Tree } from "../../shared/paths.ts";
import type { PaymentDetails, PaymentFacts } from "../../shared/payment.ts";
import type { Item } from "../checkout-parts.tsx";
import { asUuid, derivedHex, timeInHex } from "../ids.ts";

export const PRODUCTS = ["invoice", "payment_request", "session", "ewallet"] as const;
export type Product = (typeof PRODUCTS)[number];

export const BUSINESS_ID = "5f0000000000000000000000";

export interface XenditDetails extends PaymentDetails {
  description?: string;
  payerEmail?: string;
  successUrl?: string;
  failureUrl?: string;
  country?: string;
  channelCode?: string;
  items?: (Item & { price: number })[];
  fees?: { type: string; value: number }[];
  metadata?: Tree;
  /** Set for an invoice whose money has reached the balance sooner than usual. */
  isSettled?: boolean;
  /** Fields that are only ever given back. */
  echoed?: Tree;
}

export type XenditPayment = PaymentFacts & { details: XenditDetails };

export const productOf = ({ details }: XenditPayment, usual: Product) =>
  PRODUCTS.find((each) => each === details.product) ?? usual;

/** Whether a buyer whose try has failed can pay the same one again. */
export const hasSeveralTries = (product: string | undefined) => product !== "payment_request" && product !== "ewallet";

export const referenceOf = ({ externalId, publicId }: PaymentFacts) => externalId ?? publicId;

export function newIdOf(product: Product): string {
  const hex = timeInHex() + randomBytes(6).toString("hex");
  const uuid = asUuid(hex + randomBytes(4).toString("hex"));
  return { invoice: hex, session: `ps-${hex}`, payment_request: `pr-${uuid}`, ewallet: `ewc_${uuid}` }[product];
}

/** That of a session holds the session's own, so that a refund finds it. */
export const paymentRequestIdOf = ({ publicId }: PaymentFacts) =>
  publicId.startsWith("ps-") ? `pr-${asUuid(publicId.slice(3))}` : publicId;

export const idsBehind = (paymentRequestId: string) => [
  paymentRequestId,
  `ps-${paymentRequestId.slice(3).replaceAll("-", "").slice(0, 24)}`,
];

export const paymentIdOf = ({ publicId }: PaymentFacts, outcome = "succeeded") =>
  `py-${asUuid(derivedHex(publicId, outcome))}`;
