import * as z from "zod";
import { parseCount } from "../../shared/input/amount.ts";
import * as field from "../../shared/input/fields.ts";
import { parseBoolean } from "../../shared/input/scalars.ts";
import { METHOD_CODES } from "./methods.ts";

const flag = field.orText(parseBoolean, z.boolean());

/** A flag on the command line has only text to give a list in. */
const listOf = <T extends z.ZodType>(item: T) =>
  field.orText((text) => text.split(/[,\s]+/).filter(Boolean), z.array(item).max(100));

/** A number of calls, false for no limit, or true for the usual number. */
const limit = (usual: number) =>
  field
    .orText(
      (text) => (/^\s*[-\d]/.test(text) ? parseCount(text) : parseBoolean(text)),
      z.union([z.int().min(1), z.boolean()]),
    )
    .transform((given) => (given === true ? usual : given));

const account = z.strictObject({
  rate_limit: limit(300).describe("Calls a minute with one key. True means 300"),
  read_limit: limit(1).describe("Reads a second of one transaction. True means 1"),
  failed_auth_limit: limit(20).describe("Wrong keys a minute from one address. True means 20"),
  suspended: flag,
  verified: flag,
  revoked_keys: listOf(z.string().min(1).max(1100)),
  disabled_methods: listOf(field.choice(METHOD_CODES)),
  is_name_required: flag,
  is_email_required: flag,
  is_phone_required: flag,
  buyer_details_required: flag.describe("Above Rp1,000,000"),
});

export type KaseraAccount = z.output<typeof account>;

export const ORDINARY_ACCOUNT: KaseraAccount = {
  rate_limit: false,
  read_limit: false,
  failed_auth_limit: false,
  suspended: false,
  verified: true,
  revoked_keys: [],
  disabled_methods: [],
  is_name_required: false,
  is_email_required: false,
  is_phone_required: false,
  buyer_details_required: false,
};

export const accountChanges = account.partial();

export const kaseraOptions = z.strictObject({
  legacy_signature: flag.optional(),
  unknown_fields: field.choice(["ignore", "refuse"]).optional(),
  account: accountChanges.optional(),
});

export type KaseraOptions = z.output<typeof kaseraOptions>;
