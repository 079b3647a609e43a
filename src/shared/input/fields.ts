// Field schemas that the control API, the config file and scenario files share.
import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { hasMaskedCredential, MASKED_CREDENTIAL, parseTarget, withScheme } from "../target.ts";
import { MODES, OUTCOMES } from "../vocabulary.ts";
import { parseDuration, parseSpan } from "./duration.ts";
import { parsedBy } from "./validate.ts";

/** A schema that also takes its value as typed text, which is all that a YAML file or a query string holds. */
export function orText<T extends z.ZodType>(parse: (text: string) => unknown, schema: T) {
  const read = (input: z.input<T>) => (typeof input === "string" ? parse(input) : input);
  return z.preprocess(parsedBy(read), schema);
}

/** One of `values`, in any letter case. */
export function choice<const T extends readonly [string, ...string[]]>(values: T) {
  const spelledAsKnown = (text: string) => values.find((value) => value.toLowerCase() === text) ?? text;
  return orText((text) => spelledAsKnown(text.trim().toLowerCase()), z.enum(values));
}

export const mode = choice(MODES);
export const outcome = choice(OUTCOMES);
export const amount = z.int().min(1).max(LIMITS.amount).describe("In the gateway's unit: whole rupiah, or minor units");
export const currency = z
  .string()
  .trim()
  .toUpperCase()
  .regex(/^[A-Z]{3}$/, "must be three letters, such as IDR or USD");
export const label = z.string().max(LIMITS.labelLength);
export const speed = z.number().min(0).max(LIMITS.clockSpeed);
export const secret = z.string().min(1).max(LIMITS.secretLength);

const withUnit = z.string({
  error: (issue) => (issue.input === undefined ? undefined : 'must be text with a unit, such as "6h"'),
});

const A_DURATION = "A duration, such as 6h, 1h30m, 90 min or 2 days";

export const duration = withUnit.transform(parsedBy(parseDuration)).describe(A_DURATION);

/** For a move of the clock, which may also be in months and years. */
export const span = withUnit.transform(parsedBy(parseSpan)).describe(A_DURATION);

export const positiveDuration = duration.refine((ms) => ms > 0, "must be longer than zero");

export const instant = z.iso
  .datetime({
    offset: true,
    error: "must be a time with its offset, such as 2026-12-25T02:00:00+07:00 (in a URL, write the + as %2B)",
  })
  .transform((text) => Date.parse(text));

/** Also as people type it: with a space before the time, and `+0700`. */
const tidyTime = (text: string) =>
  text
    .trim()
    .replace(/(?<=\d) (?=\d\d:)/, "T")
    .replace(/ ?([+-]\d\d):?(\d\d)$/, "$1:$2");

export const clockStart = orText(tidyTime, instant).refine(
  (ms) => ms >= 0 && ms < LIMITS.lastInstantMs,
  "must be between the years 1970 and 8999",
);

export const endpointName = z
  .string()
  .trim()
  .min(1)
  .max(LIMITS.nameLength)
  .refine((name) => !/\p{Cc}/u.test(name), "must not contain control characters")
  .refine((name) => name !== "." && name !== "..", "can't be used in a URL path");

function checkedUrl(typed: string): string {
  const url = withScheme(typed);
  parseTarget(url);
  return url;
}

/** May still have the mask that it was shown with. */
export const editedUrl = z
  .string({ error: (issue) => (issue.input === null ? "a URL can be changed but not removed" : undefined) })
  .max(LIMITS.urlLength)
  .transform(parsedBy(checkedUrl))
  .describe("Where webhooks go. Without a scheme it means http");

export const endpointUrl = editedUrl
  .refine((url) => !hasMaskedCredential(url), MASKED_CREDENTIAL)
  .describe(editedUrl.description ?? "");

export const paymentId = z.string().regex(/^[\w.:-]{1,100}$/, "must be 1 to 100 letters, digits or _ . : -");

export const person = z.strictObject({
  name: z.string().max(120).optional(),
  email: z.string().max(254).optional(),
  phone: z.string().max(32).optional(),
});

/** What a buyer does at checkout. */
export const chosenOutcome = z.object({ outcome: outcome.default("succeeded") });
