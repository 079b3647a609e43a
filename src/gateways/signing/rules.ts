// All that goes into a signed request, as data. Gateways in code and profiles both describe themselves so.

import { isoTime, SECOND_MS, unixSeconds } from "../../shared/time.ts";
import type { BodyFormat } from "./formats.ts";
import type { Scheme } from "./scheme.ts";
import { fill, placeholdersOf, soleName, type Template, uses } from "./template.ts";

export const TIMESTAMP_FORMATS = ["seconds", "milliseconds", "iso"] as const;
export type TimestampFormat = (typeof TIMESTAMP_FORMATS)[number];

export interface SigningRules {
  format: BodyFormat;
  /** Those besides the signatures. */
  headers: readonly (readonly [name: string, value: Template])[];
  scheme: Scheme;
  /** An older signature that is still sent, and that a handler shouldn't trust. */
  deprecated?: Scheme;
  timestampFormat: TimestampFormat;
  /** How far off a handler lets the timestamp be. Null where the gateway doesn't ask it to look. */
  tolerance: { behindMs: number | null; aheadMs: number | null };
  /** The URL that is signed, when that isn't the one that is dialled. */
  signedUrl?: string;
  /** Where bodies hold the values of placeholders. */
  bodyValues: readonly (readonly [path: string, value: Template])[];
}

export function timestampOf(format: TimestampFormat, ms: number): string | number {
  if (format === "iso") return `${isoTime(ms).slice(0, 19)}Z`;
  return format === "seconds" ? unixSeconds(ms) : ms;
}

export const timeOf = (format: TimestampFormat, text: string): number =>
  format === "iso" ? Date.parse(text) : Number(text || Number.NaN) * (format === "seconds" ? SECOND_MS : 1);

export const headerValue = (headers: Record<string, string>, name: string) =>
  Object.entries(headers).find(([each]) => each.toLowerCase() === name.toLowerCase())?.[1];

/** What a handler can rely on under these rules, which decides the checks that are fair. */
export interface SigningTraits {
  /** Where the signature travels, in words. */
  place: string;
  /** What is signed, as a profile would write it. Undefined for a token. */
  formula: string | undefined;
  key: Scheme["key"];
  signatureFields: readonly string[];
  coversRawBody: boolean;
  /** Both null when no timestamp is signed. */
  tolerance: SigningRules["tolerance"];
  signsTimestamp: boolean;
  signsUrl: boolean;
  /** Whether one request can carry the signatures of two secrets. */
  rotates: boolean;
  /** The headers that repeat an event id which the signature protects. */
  idHeaders: readonly string[];
  deprecatedHeader: string | undefined;
}

export function traitsOf({
  scheme,
  deprecated,
  headers,
  bodyValues,
  tolerance,
  signedUrl,
}: SigningRules): SigningTraits {
  const isToken = scheme.algorithm === "token";
  const content = isToken ? [] : scheme.content;
  const signedParts = (kind: string) =>
    placeholdersOf(content).flatMap(({ name, argument }) => (name === kind ? [argument?.toLowerCase()] : []));
  const coversRawBody = uses(content, "body", "body_sha256_base64");
  const signedHeaders = headers.filter(([name]) => signedParts("header").includes(name.toLowerCase()));
  const signedFields = bodyValues.filter(
    ([path]) => coversRawBody || signedParts("field").includes(path.toLowerCase()),
  );
  const isIn = (name: string, places: SigningRules["headers"]) => places.some(([, value]) => uses(value, name));
  const signsTimestamp = uses(content, "timestamp") || isIn("timestamp", signedHeaders);
  const signsId = uses(content, "id") || isIn("id", [...signedHeaders, ...signedFields]);
  return {
    place: scheme.field ? `the field ${scheme.field}` : (scheme.headers[0] ?? ""),
    formula: isToken
      ? undefined
      : `${scheme.algorithm.toUpperCase()} of ${JSON.stringify(fill(content, ({ name, argument }) => `{${argument ? `${name}:${argument}` : name}}`))}`,
    key: scheme.key,
    signatureFields: scheme.field ? [scheme.field] : [],
    coversRawBody,
    tolerance: signsTimestamp ? tolerance : { behindMs: null, aheadMs: null },
    signsTimestamp,
    signsUrl: signedUrl === undefined && uses(content, "url", "path"),
    rotates: scheme.separator !== undefined,
    idHeaders: signsId ? headers.filter(([, value]) => soleName(value) === "id").map(([name]) => name) : [],
    deprecatedHeader: deprecated?.headers[0],
  };
}
