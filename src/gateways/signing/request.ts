// Turns a stored event into the request of one attempt.

import { BODY_MARK, MASK } from "../../shared/mask.ts";
import { type Tree, withValues } from "../../shared/paths.ts";
import { contentOf, type SignedParts } from "./content.ts";
import { asText } from "./formats.ts";
import { type SigningRules, timestampOf } from "./rules.ts";
import { digestOf, type Scheme } from "./scheme.ts";
import { fill, type Placeholder, uses } from "./template.ts";

/** The secret in force, then the one that it replaced while that is still in its grace. */
export type Secrets = readonly [string, ...string[]];

export interface SignableEvent {
  id: string;
  body: string;
  context?: string | null;
}

export interface SignParams {
  secrets: Secrets;
  timeMs: number;
  url: string;
}

/** How an audit makes a request differ from the gateway's own. */
export interface Forging {
  /** Sends the same payload in other bytes, properly signed. */
  respell?: boolean;
  /** The event that the signatures are made for, when that isn't the one that is sent. */
  signedAs?: SignableEvent;
  /** Replaces each digest. */
  digest?(honest: string): string;
  /** Changes the whole value of the signature. */
  rewrite?(honest: string): string;
  /** Replaces the whole value of the signature. Null leaves it out. */
  signature?: string | null;
  /** Replaces the timestamp that is sent, but not the one that is signed. A number is a time. Null leaves it out. */
  timestamp?: string | number | null;
}

export interface SignedRequest {
  headers: Record<string, string>;
  body: string;
}

export interface Signed extends SignedRequest {
  /** What was signed, with BODY_MARK for the body and no secret. Null for a token. */
  signed: string | null;
  /** The request with its token masked, when it carries one. */
  masked?: SignedRequest;
}

/** A header can't carry a line break or most of Unicode, and its ends are trimmed on the way. */
const forHeader = (text: string) =>
  text.replace(/[^ -~]+|^ | $/g, (part) => encodeURIComponent(Buffer.from(part).toString()));

function partsOf(rules: SigningRules, event: SignableEvent, timestamp: string, url: string): SignedParts {
  let values: Tree | undefined;
  const textOf = (name: string) => {
    if (name === "timestamp") return timestamp;
    if (name === "id") return event.id;
    values ??= JSON.parse(event.context ?? "{}");
    return asText(values?.[name]);
  };
  const headers: Record<string, string> = {};
  const inHeader = ({ name }: Placeholder) =>
    name === "id" || name === "timestamp" ? textOf(name) : forHeader(textOf(name));
  for (const [name, value] of rules.headers) headers[name] = fill(value, inHeader);
  return { body: event.body, headers, url, textOf };
}

function written({ value, entry, separator = "" }: Scheme, digests: string[], timestamp: string | null): string {
  let entries = "";
  for (const digest of digests) entries += (entries && separator) + fill(entry, () => digest);
  return timestamp === null ? entries : fill(value, ({ name }) => (name === "timestamp" ? timestamp : entries));
}

function place(
  { format }: SigningRules,
  { headers, field }: Scheme,
  request: SignedRequest,
  value: string,
  signed: SignedParts,
): void {
  for (const name of headers) request.headers[name] = value;
  const payload = field && ((request.body === signed.body && signed.payload) || format.decode(request.body));
  if (!field || !payload) return;
  // The payload was decoded for this request alone, so a field at its top needs no copy.
  const put = field.includes(".") ? withValues : Object.assign;
  request.body = format.encode(put(payload, { [field]: value }));
}

export function sign(
  rules: SigningRules,
  given: SignableEvent,
  { secrets, timeMs, url }: SignParams,
  forging: Forging = {},
): Signed {
  const { scheme, deprecated, format } = rules;
  const timestamp = String(timestampOf(rules.timestampFormat, timeMs));
  const event = forging.respell && !scheme.field ? { ...given, body: format.respell(given.body) } : given;
  const signed = partsOf(rules, forging.signedAs ?? event, timestamp, url);
  const digestsUnder = (each: Scheme) =>
    (each.separator === undefined ? [secrets[0]] : secrets).map((secret) =>
      digestOf(each, secret, contentOf(rules, each, signed, secret)),
    );

  const { timestamp: claimed = timestamp } = forging;
  const sentTimestamp = typeof claimed === "number" ? String(timestampOf(rules.timestampFormat, claimed)) : claimed;
  const isHonest = !forging.signedAs && forging.timestamp === undefined;
  const { headers } = isHonest ? signed : partsOf(rules, event, sentTimestamp ?? "", url);
  if (sentTimestamp === null)
    for (const [name, value] of rules.headers) if (uses(value, "timestamp")) delete headers[name];

  const digests = forging.digest ? digestsUnder(scheme).map(forging.digest) : digestsUnder(scheme);
  const withDigests = (request: SignedRequest, shown: string[]) => {
    const honest = written(scheme, shown, sentTimestamp);
    const value = forging.signature === undefined ? (forging.rewrite?.(honest) ?? honest) : forging.signature;
    if (value !== null) place(rules, scheme, request, value, signed);
    if (deprecated) place(rules, deprecated, request, written(deprecated, digestsUnder(deprecated), timestamp), signed);
    if (forging.respell && scheme.field) request.body = format.respell(request.body);
    return request;
  };
  if (scheme.algorithm === "token") {
    const masked = withDigests(
      { headers: { ...headers }, body: event.body },
      digests.map((digest) => digest && MASK),
    );
    return { ...withDigests({ headers, body: event.body }, digests), signed: null, masked };
  }
  const signedText = contentOf(rules, scheme, signed, MASK, BODY_MARK);
  return { headers, body: withDigests({ headers, body: event.body }, digests).body, signed: signedText };
}
