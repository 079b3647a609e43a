// A hook that is a list of steps.
import * as z from "zod";

export interface HookRequest {
  method: string;
  /** A path or a URL, with its variables still in it. */
  address: string;
}

/** Only in capitals, since `head` and `patch` are commands too. */
const REQUEST_LINE = /^([Gg][Ee][Tt]|[Pp][Oo][Ss][Tt]|PUT|PATCH|DELETE|HEAD|OPTIONS)\s+(.+)$/s;

export function requestIn(hook: unknown): HookRequest | undefined {
  const [, method, address] = (typeof hook === "string" && REQUEST_LINE.exec(hook.trim())) || [];
  return method && address ? { method: method.toUpperCase(), address } : undefined;
}

export const variableName = z.string().regex(/^[A-Za-z_]\w*$/, "is not a variable's name");
export const scalarText = z
  .union([z.string(), z.number(), z.boolean(), z.null()])
  .transform((value) => String(value ?? ""));

/** A saved value is found by a path in JSON, or by a regular expression between slashes. */
export const patternIn = (source: string) => (/^\/.+\/$/s.test(source) ? new RegExp(source.slice(1, -1)) : undefined);

const text = z.string().trim().min(1);
const source = text.refine((given) => {
  try {
    return patternIn(given) !== null;
  } catch {
    return false;
  }
}, "is not a regular expression");

const KEYS_OF = {
  request: ["json", "form", "headers", "auth", "save"],
  submit: ["form", "button", "headers", "auth", "save"],
  run: ["save"],
  sql: ["save"],
};

const stepFields = z
  .strictObject({
    request: text
      .transform((line) => line.replace(/^[a-z]+(?=\s)/i, (method) => method.toUpperCase()))
      .refine(requestIn, "must be a method and then a path or URL, such as POST /orders")
      .optional(),
    submit: text.optional(),
    run: text.optional(),
    sql: text.optional(),
    json: z.unknown().optional(),
    form: z.record(z.string(), z.union([scalarText, z.array(scalarText)])).optional(),
    button: text.optional(),
    headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "is not a header's name"), scalarText).optional(),
    auth: z
      .union([
        z.string().regex(/:/, "must be user:password, or have the keys user and password, or bearer"),
        z.strictObject({ user: scalarText.optional(), password: scalarText.optional(), bearer: text.optional() }),
      ])
      .optional(),
    save: z.record(variableName, source).optional(),
  })
  .superRefine((step, context) => {
    const refuse = (message: string, ...path: string[]) => context.addIssue({ code: "custom", path, message });
    const [kind, second] = (["request", "submit", "run", "sql"] as const).filter((each) => step[each] !== undefined);
    if (!kind) return refuse("a step needs one of request, submit, run and sql");
    if (second) return refuse(`can't be in one step with ${kind}; begin a new step with a dash`, second);
    for (const [key, value] of Object.entries(step))
      if (value !== undefined && key !== kind && !KEYS_OF[kind].includes(key)) refuse(`doesn't go with ${kind}`, key);
    if (step.json !== undefined && step.form) refuse("can't be sent together with form", "json");
  });

export type HookStep = z.output<typeof stepFields>;

export const stepOf = (line: string): HookStep => (requestIn(line) ? { request: line } : { run: line });

const asFields = (step: unknown) => (typeof step === "string" ? stepOf(step) : step);

/** One step may stand without its list. */
export const hookSteps = z.union([
  z.array(z.preprocess(asFields, stepFields)).min(1),
  stepFields.transform((step) => [step]),
]);
