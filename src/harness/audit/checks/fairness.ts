// Words and reasons that several checks share.

import { isDeepStrictEqual } from "node:util";
import type { Gateway } from "../../../gateways/gateway.ts";
import { backdatedMs } from "../../../gateways/signing/signer.ts";
import type { PaymentFacts } from "../../../shared/payment.ts";
import { times } from "../../../shared/text.ts";
import { formatSpan, ladderLength, SECOND_MS } from "../../../shared/time.ts";
import { signable } from "../../run/requests.ts";

/** Some gateways retry less after some answers. */
export function retriesOf({ delivery: { ladderMs, retries } }: Gateway, status: number | null = null): string {
  const gapsMs = retries?.(ladderMs, { mode: "live", lastStatus: () => status }) ?? ladderMs;
  if (gapsMs.length === 0) return "given up";
  return gapsMs.length === ladderMs.length
    ? `retried for ${formatSpan(ladderLength(gapsMs))}`
    : `retried ${times(gapsMs.length)}`;
}

export const withoutTimestamp = ({ title, signer: { traits } }: Gateway) =>
  traits.signsTimestamp ? `${title} doesn't ask handlers to refuse such a timestamp.` : `${title} signs no timestamp.`;

export const withoutAmount = ({ title, shape }: Gateway) =>
  shape.amountPaths.length === 0 && `The paid event of ${title} has no amount.`;

/** The path of the object that holds the amount, unless that is the body itself. */
export const dataPathOf = ({ shape }: Gateway) => shape.amountPaths[0]?.split(".").slice(0, -1).join(".");

const SAMPLE: PaymentFacts = {
  publicId: "a",
  externalId: "b",
  mode: "test",
  amount: 2,
  currency: "XTS",
  merchantRef: null,
  details: {},
  createdAt: 0,
  expiresAt: 0,
};

const CHANGES: { what: string; before(order: { amount: number }): Partial<PaymentFacts> }[] = [
  { what: "the amount raised", before: ({ amount }) => ({ amount: amount - 1 }) },
  { what: "the order changed", before: () => ({ publicId: "another-payment", externalId: "another-order" }) },
];

/** A change to a payment that the gateway's signature would give away, found by signing one both ways. */
export function signedChange(gateway: Gateway) {
  const params = { secrets: [gateway.signer.newSecret()] as const, timeMs: 0, url: "http://localhost/" };
  const signableOf = (changes: Partial<PaymentFacts>) =>
    gateway.model
      .events({ ...SAMPLE, ...changes }, "succeeded", 0, "id")
      .filter(({ laterMs }) => !laterMs)
      .map((event) => signable(gateway, event))
      .at(-1);
  const event = signableOf({});
  return CHANGES.find(({ before }) => {
    if (!event) return false;
    const forged = gateway.signer.sign(event, params, { signedAs: signableOf(before(SAMPLE)) });
    return gateway.signer.refusal(forged, params) !== undefined;
  });
}

/** Whether the gateway's paid event would tell a handler of this difference. */
export function tells(gateway: Gateway, changes: Partial<PaymentFacts>, id = "id"): boolean {
  const sentFor = (payment: PaymentFacts, eventId: string) =>
    gateway.model.events(payment, "succeeded", 0, eventId).map((event) => {
      const { headers, body } = gateway.signer.sign(signable(gateway, event), {
        secrets: [""],
        timeMs: 0,
        url: "http://localhost/",
      });
      return [headers, body];
    });
  return !isDeepStrictEqual(sentFor(SAMPLE, "id"), sentFor({ ...SAMPLE, ...changes }, id));
}

/** A real retry never has the same timestamp as the attempt before. */
export const earlierBy = ({ signer }: Gateway, seconds: number) => ({ skewMs: backdatedMs(signer, 0, seconds) });

/** Longer than the five seconds that most SQLite drivers wait for a lock. */
export const LOCK_MS = 6 * SECOND_MS;
