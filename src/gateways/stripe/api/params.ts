// Stripe's calls are forms, with brackets for what is nested.

import qs from "qs";
import * as z from "zod";
import { badInput, invalidField } from "../../../shared/errors.ts";
import * as field from "../../../shared/input/fields.ts";
import { check, refusalOf } from "../../../shared/input/validate.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { entriesBelow, isTree, type Tree } from "../../../shared/paths.ts";
import type { Metadata } from "../billing/records.ts";
import { HARMLESS, REFUSED, REPORTED } from "./unread.ts";

export function parseForm(text: string): Tree {
  const { formDepth: depth, formFields: parameterLimit } = LIMITS;
  try {
    return qs.parse(text, {
      depth,
      strictDepth: true,
      parameterLimit,
      arrayLimit: parameterLimit,
      throwOnLimitExceeded: true,
      parseArrays: false,
    });
  } catch {
    throw badInput(
      `The simulator reads forms of at most ${parameterLimit} fields, nested at most ${depth} deep.`,
      "form_too_large",
    );
  }
}

export const NOT_SIMULATED = "isn't simulated";

/** An empty value clears a list. */
export const listOf = <T extends z.ZodType>(item: T) =>
  z.preprocess(
    (given) => (isTree(given) ? Object.values(given).flat() : given === "" ? [] : given),
    z.array(item).max(100),
  );
export const whole = <T extends z.ZodType>(schema: T) =>
  field.orText((text) => (/^-?\d+$/.test(text) ? Number(text) : text), schema);
export const orEmpty = <T extends z.ZodType>(schema: T) =>
  z.preprocess((given) => (given === "" ? null : given), schema.nullable());
/** For a choice of which the simulator has only some. */
export const only = (simulated: string) =>
  z.string().refine((given) => given === simulated, `any but ${simulated} ${NOT_SIMULATED}`);

export const id = z.string().min(1).max(255);
export const text = orEmpty(z.string().max(5000));
export const flag = z.stringbool({ truthy: ["true"], falsy: ["false"], error: "must be true or false" });
export const count = whole(z.int().min(0).max(999_999));
export const money = whole(z.int().min(0).max(LIMITS.amount));
export const time = whole(
  z
    .int()
    .min(0)
    .max(LIMITS.lastInstantMs / 1000),
);
export const timeOrNow = z.union([time, z.literal("now")]);
const CURRENCIES = new Set(Intl.supportedValuesOf("currency"));
export const knownCurrency = field.currency.refine((code) => CURRENCIES.has(code), "is no currency's code");
export const currency = knownCurrency.transform((code) => code.toLowerCase());

/** Null clears it, and an empty value removes its key. */
export const metadata = orEmpty(
  z
    .record(z.string().max(40), z.string().max(500))
    .refine((all) => Object.keys(all).length <= 50, "may have at most 50 keys"),
);

export function merged(before: Metadata | undefined, given: Metadata | null | undefined): Metadata {
  const entries = given === null ? [] : Object.entries({ ...before, ...given }).filter(([, value]) => value !== "");
  if (entries.length > 50) throw invalidField("metadata", "may have at most 50 keys");
  return Object.fromEntries(entries);
}

const isOn = (value: unknown): boolean =>
  isTree(value) ? isOn(value.enabled ?? "true") : !["", "false"].includes(String(value).toLowerCase());

/** A set of parameters, of which those in `required` must be given. One that isn't read is harmless, reported or refused. */
export function params<Shape extends z.ZodRawShape, Needed extends keyof Shape = never>(
  shape: Shape,
  ...required: Needed[]
) {
  const entries = Object.entries(shape).map(([key, schema]) => [
    key,
    required.includes(key as Needed) ? schema : z.optional(schema),
  ]);
  const read = (given: unknown, context: z.RefinementCtx) => {
    if (!isTree(given)) return given;
    const kept = Object.entries(given).filter(([key, value]) => {
      if (Object.hasOwn(shape, key)) return true;
      if (REFUSED.has(key) && isOn(value)) context.addIssue({ code: "custom", path: [key], message: NOT_SIMULATED });
      return !(HARMLESS.has(key) || REPORTED.has(key) || REFUSED.has(key));
    });
    return Object.fromEntries(kept);
  };
  type Read = z.output<z.ZodObject<Shape>>;
  return z.preprocess(read, z.strictObject(Object.fromEntries(entries))) as unknown as z.ZodType<
    Partial<Read> & Pick<Read, Needed & keyof Read>
  >;
}

export function readParams<T>(schema: z.ZodType<T>, given: Tree): T {
  const result = check(schema, given);
  if ("value" in result) return result.value;
  const isUnknown = result.problems[0]?.cause.startsWith("unknown key");
  throw refusalOf(result.problems.slice(0, 1), isUnknown ? "parameter_unknown" : undefined);
}

/** The names of those that were given, aren't read, and could matter. */
export const reportedIn = (given: Tree): string[] =>
  entriesBelow(given).flatMap(([keys, value]) =>
    REPORTED.has(keys.at(-1) ?? "") && !keys.includes("metadata") && isOn(value)
      ? keys.filter((key) => !/^\d+$/.test(key)).join(".")
      : [],
  );

const bounds = params({ gt: time, gte: time, lt: time, lte: time });
export const range = z.union([time, bounds]);

export function isIn(wanted: z.output<typeof range> | undefined, value: number | null): boolean {
  if (wanted === undefined || typeof wanted === "number") return value === (wanted ?? value);
  const { gt = -1, gte = 0, lt = Infinity, lte = Infinity } = wanted;
  return value !== null && value > gt && value >= gte && value < lt && value <= lte;
}

export const paging = { limit: whole(z.int().min(1).max(100)), starting_after: id, ending_before: id, created: range };
