import * as z from "zod";
import { HookladderError, messageOf } from "../errors.ts";
import { spellingHint } from "./spelling.ts";

export interface Problem {
  path: (string | number)[];
  cause: string;
  /** The key is at fault, not its value. */
  isKey?: boolean;
}

const KIND_NAMES: Record<string, string> = {
  string: "text",
  int: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "a set of keys and values",
  record: "a set of keys and values",
};

const UNITS: Record<string, string> = { string: " characters", array: " items" };

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is required" : `must be ${KIND_NAMES[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      if (issue.input === undefined) return `is required; one of: ${issue.values.join(", ")}`;
      return `${JSON.stringify(issue.input)} is unknown; ${spellingHint(String(issue.input), issue.values.map(String))}`;
    case "too_small":
      if (issue.origin in UNITS && issue.minimum === 1) return "must not be empty";
      return `must be at least ${issue.minimum}${UNITS[issue.origin] ?? ""}`;
    case "too_big":
      return `must be at most ${issue.maximum}${UNITS[issue.origin] ?? ""}`;
    case "unrecognized_keys": {
      // One line for each key, which `problemsOf` takes apart again.
      const known = issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape) : [];
      return issue.keys.map((key) => `unknown key; ${spellingHint(key, known)}`).join("\n");
    }
    default:
      return undefined;
  }
}

const isWrongKind = (issue: z.core.$ZodIssue) => issue.code === "invalid_type" && issue.path.length === 0;

function problemsOf(issue: z.core.$ZodIssue, parent: Problem["path"] = []): Problem[] {
  const path = [...parent, ...(issue.path as Problem["path"])];
  if (issue.code === "unrecognized_keys") {
    const causes = issue.message.split("\n");
    return issue.keys.map((key, index) => ({ path: [...path, key], cause: causes[index] ?? "", isKey: true }));
  }
  if (issue.code === "invalid_key") return issue.issues.map(({ message }) => ({ path, cause: message, isKey: true }));
  if (issue.code === "invalid_union") {
    // The branch that took this kind of value is the one that the user meant.
    const meant = issue.errors.find((branch) => !branch.some(isWrongKind)) ?? issue.errors[0];
    if (meant) return meant.flatMap((inner) => problemsOf(inner, path));
  }
  return [{ path, cause: issue.message }];
}

export function check<T extends z.ZodType>(
  schema: T,
  input: unknown,
): { value: z.output<T> } | { problems: Problem[] } {
  const result = schema.safeParse(input, { error: describeIssue });
  if (result.success) return { value: result.data };
  const problems = result.error.issues.flatMap((issue) => problemsOf(issue));
  // A misspelt key also makes the real one missing, so it comes first.
  return { problems: problems.sort((a, b) => Number(b.isKey ?? false) - Number(a.isKey ?? false)) };
}

export function refusalOf(problems: Problem[], code = "validation_failed"): HookladderError {
  const entries = problems.slice(0, 50).map(({ path, cause }) => [path.join(".") || "body", cause] as const);
  const message = entries.map(([field, cause]) => `${field}: ${cause}`).join("\n");
  return new HookladderError(422, code, message, Object.fromEntries(entries));
}

export function validate<T extends z.ZodType>(schema: T, input: unknown): z.output<T> {
  const result = check(schema, input);
  if ("problems" in result) throw refusalOf(result.problems);
  return result.value;
}

/** A zod transform from a parser that throws. */
export function parsedBy<In, Out>(parse: (input: In) => Out) {
  return (input: In, context: z.RefinementCtx): Out => {
    try {
      return parse(input);
    } catch (error) {
      context.addIssue({ code: "custom", message: messageOf(error) });
      return z.NEVER;
    }
  };
}
