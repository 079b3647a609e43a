import type { Timeline } from "../../control/report.ts";
import type { GatewayEvent } from "../../gateways/event.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import type { Forging, Secrets, SignableEvent, SignedRequest } from "../../gateways/signing/request.ts";
import type { Reply } from "../verdict/reply.ts";

/** How a request differs from what the gateway would send. */
export interface Tampering extends Forging {
  /** Is sent and signed in place of the event's own. */
  body?: string;
  secrets?: Secrets;
  /** Dates it ahead, or back when negative. */
  skewMs?: number;
  offersKeepAlive?: boolean;
  /** In words, for a timeline. */
  label?: string;
  /** Default: the one that was begun last. */
  timeline?: Timeline;
  /** Replaces headers after signing. Null leaves one out. */
  headers?: Record<string, string | null>;
}

export const signable = ({ format }: Gateway, { id, payload, context }: GatewayEvent): SignableEvent => ({
  id,
  body: format.encode(payload),
  context,
});

/** The request, and the same with its token masked, for reports. */
export function buildRequest(
  gateway: Gateway,
  event: GatewayEvent,
  to: { secret: string; url: string },
  tampering: Tampering,
) {
  const {
    body,
    secrets = [to.secret],
    skewMs = 0,
    headers: replaced,
    offersKeepAlive,
    label: _,
    timeline: __,
    ...forging
  } = tampering;
  const params = { secrets, timeMs: Date.now() + skewMs, url: to.url };
  const outgoing = gateway.signer.sign(
    { ...signable(gateway, event), ...(body !== undefined && { body }) },
    params,
    forging,
  );
  const withReplaced = (request: SignedRequest): SignedRequest => {
    const all = Object.entries({ ...request.headers, ...replaced });
    return {
      headers: Object.fromEntries(all.filter((entry): entry is [string, string] => entry[1] !== null)),
      body: request.body,
    };
  };
  return {
    request: { ...withReplaced(outgoing), offersKeepAlive },
    shown: withReplaced(outgoing.masked ?? outgoing),
    signed: outgoing.signed,
  };
}

export interface Sent {
  /** What the application printed meanwhile, if Hookladder started it. */
  logged?(): string[];
  /** With its token masked. */
  request: SignedRequest;
  /** What was signed, as the log keeps it. */
  signed: string | null;
  answer: Reply;
  /** Whether no other event was under way meanwhile. */
  wasAlone: boolean;
  /** Marks it in its timeline as the one that did harm. */
  markHarm?(what: string): void;
}

/** Whether the gateway could have sent it just now. */
export function isGenuine(
  { signer }: Gateway,
  secret: string,
  { secrets, skewMs = 0, signedAs, digest, rewrite, signature, timestamp }: Tampering,
): boolean {
  const isFresh = Math.abs(skewMs) < (signer.traits.tolerance.behindMs ?? Infinity);
  return (
    isFresh &&
    (secrets?.includes(secret) ?? true) &&
    [signedAs, digest, rewrite, signature, timestamp].every((each) => each === undefined)
  );
}
