// Reads a request as a sound handler would.

import { isSameSecret } from "../../shared/credentials.ts";
import { valueAt } from "../../shared/paths.ts";
import { contentOf } from "./content.ts";
import { asText } from "./formats.ts";
import type { SigningRules } from "./rules.ts";
import { headerValue, timeOf, traitsOf } from "./rules.ts";
import { digestOf } from "./scheme.ts";
import type { SealedRequest, Sealing } from "./seal.ts";
import { unfill } from "./template.ts";

export interface ReadSignature {
  digests: string[];
  timestamp: string | undefined;
}

export function readSignature({ scheme, format }: SigningRules, { headers, body }: SealedRequest): ReadSignature {
  const text = scheme.field
    ? asText(valueAt(format.decode(body), scheme.field))
    : headerValue(headers, scheme.headers[0] ?? "");
  const { signatures, timestamp } = unfill(scheme.value, text ?? "") ?? {};
  const entries =
    signatures && scheme.separator !== undefined ? signatures.split(scheme.separator) : [signatures ?? ""];
  return { digests: entries.flatMap((entry) => unfill(scheme.entry, entry)?.signature || []), timestamp };
}

/** The values that the request carries in its body and its headers. */
export function valuesIn(
  { headers, bodyValues, format }: SigningRules,
  request: SealedRequest,
): Record<string, string> {
  const payload = format.decode(request.body);
  const inBody = bodyValues.filter(([path]) => valueAt(payload, path) !== undefined);
  return Object.assign(
    {},
    ...inBody.map(([path, value]) => unfill(value, asText(valueAt(payload, path)))),
    ...headers.map(([name, value]) => unfill(value, headerValue(request.headers, name) ?? "")),
  );
}

/** The reason to refuse a request, if there is one. */
export function refusalOfRequest(
  rules: SigningRules,
  request: SealedRequest,
  { secrets: [secret], timeMs, url }: Sealing,
): string | undefined {
  const { digests, timestamp } = readSignature(rules, request);
  const values = { ...valuesIn(rules, request), ...(timestamp !== undefined && { timestamp }) };
  const content = contentOf(
    rules,
    rules.scheme,
    { ...request, url, textOf: (name) => asText(valueAt(values, name)) },
    secret,
  );
  const expected = digestOf(rules.scheme, secret, content);
  if (!digests.some((digest) => isSameSecret(digest, expected))) return "no signature matches the secret";
  const { behindMs, aheadMs } = traitsOf(rules).tolerance;
  const ageMs = timeMs - timeOf(rules.timestampFormat, values.timestamp ?? "");
  const isOff = (behindMs !== null && !(ageMs <= behindMs)) || (aheadMs !== null && !(-ageMs <= aheadMs));
  return isOff ? "the timestamp is too far off" : undefined;
}
