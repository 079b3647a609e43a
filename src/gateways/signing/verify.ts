// Reads a request as a sound handler would.

import { isSameSecret } from "../../shared/credentials.ts";
import { MASK } from "../../shared/mask.ts";
import { valueAt } from "../../shared/paths.ts";
import { contentOf } from "./content.ts";
import { asText } from "./formats.ts";
import type { SignedRequest, SignParams } from "./request.ts";
import { headerValue, type SigningRules, timeOf, traitsOf } from "./rules.ts";
import { digestOf } from "./scheme.ts";
import { unfill } from "./template.ts";

export interface ReadSignature {
  digests: string[];
  timestamp: string | undefined;
}

export function readSignature({ scheme, format }: SigningRules, { headers, body }: SignedRequest): ReadSignature {
  const text = scheme.field
    ? asText(valueAt(format.decode(body), scheme.field))
    : scheme.headers.map((name) => headerValue(headers, name)).find(Boolean);
  const { signatures, timestamp } = unfill(scheme.value, text ?? "") ?? {};
  const entries =
    signatures && scheme.separator !== undefined ? signatures.split(scheme.separator) : [signatures ?? ""];
  return { digests: entries.flatMap((entry) => unfill(scheme.entry, entry)?.signature || []), timestamp };
}

/** The values that the request carries in its body and its headers. */
export function valuesIn(
  { headers, bodyValues, format }: SigningRules,
  request: SignedRequest,
): Record<string, string> {
  const payload = format.decode(request.body);
  const inBody = bodyValues.filter(([path]) => valueAt(payload, path) !== undefined);
  return Object.assign(
    {},
    ...inBody.map(([path, value]) => unfill(value, asText(valueAt(payload, path)))),
    ...headers.map(([name, value]) => {
      const text = headerValue(request.headers, name);
      return text && unfill(value, text);
    }),
  );
}

export interface Examination {
  matches: boolean;
  /** What the signature is made of, with the secret masked. Null for a token. */
  signed: string | null;
  /** NaN when it has no timestamp. */
  signedAt: number;
}

export function examine(rules: SigningRules, request: SignedRequest, secret: string, url: string): Examination {
  const { scheme } = rules;
  const { digests, timestamp } = readSignature(rules, request);
  const values = valuesIn(rules, request);
  const textOf = (name: string) => (name === "timestamp" && timestamp) || asText(valueAt(values, name));
  const contentUnder = (key: string) => contentOf(rules, scheme, { ...request, url, textOf }, key);
  const expected = digestOf(scheme, secret, contentUnder(secret));
  return {
    matches: digests.some((digest) => isSameSecret(digest, expected)),
    get signed() {
      return scheme.algorithm === "token" ? null : contentUnder(MASK);
    },
    get signedAt() {
      return timeOf(rules.timestampFormat, textOf("timestamp"));
    },
  };
}

export const isTooFarOff = ({ behindMs, aheadMs }: SigningRules["tolerance"], ageMs: number) =>
  (behindMs !== null && !(ageMs <= behindMs)) || (aheadMs !== null && !(-ageMs <= aheadMs));

/** The reason to refuse a request, if there is one. */
export function refusalOfRequest(
  rules: SigningRules,
  request: SignedRequest,
  { secrets: [secret], timeMs, url }: SignParams,
): string | undefined {
  const examined = examine(rules, request, secret, url);
  if (!examined.matches) return "no signature matches the secret";
  return isTooFarOff(traitsOf(rules).tolerance, timeMs - examined.signedAt)
    ? "the timestamp is too far off"
    : undefined;
}
