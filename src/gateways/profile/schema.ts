// What a profile may hold. The JSON Schema for editors is generated from this.

import * as z from "zod";
import { options } from "../../shared/config/options.ts";
import * as field from "../../shared/input/fields.ts";
import { parseBoolean } from "../../shared/input/scalars.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { entriesBelow } from "../../shared/paths.ts";
import { TIMESTAMP_FORMATS } from "../signing/rules.ts";
import { ALGORITHMS, KEY_ENCODINGS } from "../signing/scheme.ts";
import { parseTemplate, placeholdersOf } from "../signing/template.ts";

/** Known when an event is made. */
export const EVENT_VALUES = ["id", "type", "livemode", "time", "timestamp"];
export const PAYMENT_VALUES = ["payment_id", "external_id", "amount", "currency"];
const VALUES = [...EVENT_VALUES, ...PAYMENT_VALUES];
const SIGNED_PARTS = ["body", "body_sha256_base64", "secret", "url", "path", "field", "header"];
const WITH_ARGUMENT: Record<string, string> = { field: "{field:a.b}", header: "{header:Name}" };

/** HTTP itself sets these. */
const RESERVED_HEADERS = /^(?:host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;

function templateProblem(text: string, known: string[]): string | undefined {
  if (/\{\{ *\w+ *\}\}/.test(text)) return "a placeholder has single braces, as {amount}";
  if (/\$\{\w+\}/.test(text)) return "a profile doesn't read the environment, and a placeholder has no $, as {amount}";
  const unclosed = new RegExp(`\\{(?:${known.join("|")})(?![\\w .:-]*\\})\\b|^(?:${known.join("|")})\\}`).exec(text);
  if (unclosed) return `${unclosed[0]} lacks a brace`;
  for (const { name, argument } of placeholdersOf(parseTemplate(text))) {
    if (!known.includes(name)) {
      const exists = [...VALUES, ...SIGNED_PARTS, "signature", "signatures"].includes(name);
      return exists
        ? `{${name}} can't be used here; expected one of: ${known.join(", ")}`
        : `{${name}} is an unknown placeholder; ${spellingHint(name, known)}`;
    }
    if (name in WITH_ARGUMENT !== Boolean(argument))
      return `write {${name}} as ${WITH_ARGUMENT[name] ?? "it is, with no colon"}`;
  }
  return undefined;
}

const template = (known: string[]) =>
  z.string().superRefine((text, context) => {
    const problem = templateProblem(text, known);
    if (problem) context.addIssue(problem);
  });

const oneLine = (text: z.ZodString) =>
  text
    .refine((value) => !/[\r\n]/.test(value), { error: "has a line break, which a header can't carry", abort: true })
    .refine((value) => /^[\t -~]*$/.test(value), "must be ASCII, since it is sent in a header");

const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "is not a header's name, which has no space or colon")
  .refine((name) => !RESERVED_HEADERS.test(name), "is a header that HTTP itself sets");

const fieldPath = z
  .string()
  .regex(/^[^.\s]+(?:\.[^.\s]+)*$/, "must be a dotted path in the body, such as data.signature");

const allowance = z.preprocess((input) => (input === "none" ? null : input), field.positiveDuration.nullable());

const signature = z.strictObject({
  algorithm: field.choice(ALGORITHMS).default("hmac-sha256"),
  content: template([...VALUES, ...SIGNED_PARTS])
    .optional()
    .describe('What is signed. Default "{body}"'),
  encoding: field.choice(["hex", "base64"]).default("hex"),
  key: field.choice(KEY_ENCODINGS).default("text").describe("How the secret is decoded"),
  key_prefix: oneLine(z.string()).default("").describe("Cut off the secret before it is decoded"),
  header: z
    .union([headerName, z.array(headerName).min(1)])
    .optional()
    .describe("The header that carries it, or several"),
  field: fieldPath.optional().describe("The path in the body that carries it"),
  value: oneLine(template(["signature", "signatures", "timestamp"])).default("{signature}"),
  entry: oneLine(template(["signature"]))
    .optional()
    .describe("One secret's part of {signatures}"),
  separator: oneLine(z.string().min(1)).optional().describe("Between the entries of two secrets, after a rotation"),
  grace: field.positiveDuration.optional().describe("How long the old secret goes on signing. Default 24h"),
  timestamp_format: field.choice(TIMESTAMP_FORMATS).default("seconds"),
  tolerance: z
    .union([
      allowance.transform((ms) => ({ behind: ms, ahead: ms })),
      z.strictObject({ behind: allowance, ahead: allowance }),
    ])
    .optional()
    .describe("How far off a handler lets the timestamp be, or none. Default 5m"),
  url: field.endpointUrl.optional().describe("The URL that is signed, when that isn't the one that is dialled"),
});

const event = (known: string[]) =>
  z.strictObject({
    type: z
      .string()
      .regex(/^[!-+\--~]{1,100}$/, "must be 1 to 100 ASCII characters, with no space or comma")
      .optional()
      .describe("Its name in the log"),
    body: z.record(z.string(), z.unknown()).superRefine((body, context) => {
      if (Object.keys(body).length === 0) context.addIssue("must not be empty");
      for (const [path, value] of entriesBelow(body)) {
        const message = typeof value === "string" && templateProblem(value, known);
        if (message) context.addIssue({ code: "custom", path, message });
      }
    }),
  });

const idPrefix = z.string().regex(/^[\w-]{0,20}$/, "must be up to 20 letters, digits, _ or -");

export const profileSchema = z.strictObject({
  $schema: z.string().optional(),
  name: field.endpointName
    .regex(/[\p{L}\p{N}]/u, "must have a letter or a digit")
    .optional()
    .describe("Default: the file's name"),
  title: field.endpointName.optional().describe("A longer name, for people"),
  description: z.string().trim().optional(),
  signature,
  headers: z.record(headerName, oneLine(template(VALUES))).nullish(),
  body_format: field.choice(["json", "form"]).default("json"),
  currency: field.currency.default("IDR"),
  ladder: options.shape.ladder.describe("The gaps between attempts"),
  deadline: options.shape.deadline,
  ids: z
    .strictObject({ event: idPrefix.optional(), payment: idPrefix.optional() })
    .optional()
    .describe("What ids begin with"),
  repeats_events: field
    .orText(parseBoolean, z.boolean())
    .optional()
    .describe("Whether one payment may be told under two event ids"),
  refusal: z
    .strictObject({ field: fieldPath, value: z.union([z.string(), z.boolean()]) })
    .optional()
    .describe("A 2xx whose JSON has this value in this field is a refusal"),
  events: z.strictObject({
    paid: event(VALUES),
    expired: event(VALUES).optional(),
    failed: event(VALUES).optional(),
    ping: event(EVENT_VALUES).optional(),
  }),
});

export type Profile = z.output<typeof profileSchema>;
export type ProfileEvent = Profile["events"]["paid"];
