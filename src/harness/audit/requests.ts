import {
  LEGACY_SIGNATURE_HEADER,
  type Secrets,
  SIGNATURE_HEADER,
  sign,
  unixSeconds,
  webhookHeaders,
} from "../../gateways/kasera/signature.ts";
import { USER_AGENT } from "../../shared/package-info.ts";
import type { OutgoingRequest } from "../../transport/connection.ts";

/** How a request differs from what the provider would send. */
export interface Tampering {
  body?: string;
  /** What the signatures are made over, when that isn't the body. */
  signedBody?: string;
  secrets?: Secrets;
  skewSeconds?: number;
  /** Rewrites the V1 header. Undefined leaves it out. */
  v1?(honest: { t: number; digest: string }): string | undefined;
  /** Replaces the deprecated header. Null leaves it out. */
  legacy?: string | null;
  headerId?: string;
}

export function buildRequest(event: { id: string }, secret: string, tampering: Tampering): OutgoingRequest {
  const {
    body = JSON.stringify(event),
    signedBody = body,
    secrets = [secret],
    skewSeconds = 0,
    v1,
    legacy,
  } = tampering;
  const t = unixSeconds(Date.now()) + skewSeconds;
  const signed = sign(secrets, t, signedBody);
  const headers = {
    ...webhookHeaders(tampering.headerId ?? event.id, signed, USER_AGENT),
    ...(v1 && { [SIGNATURE_HEADER]: v1({ t, digest: signed.signature.split("v1=")[1] ?? "" }) }),
    ...(legacy !== undefined && { [LEGACY_SIGNATURE_HEADER]: legacy }),
  };
  const present = Object.entries(headers).filter((entry): entry is [string, string] => typeof entry[1] === "string");
  return { body, headers: Object.fromEntries(present) };
}
