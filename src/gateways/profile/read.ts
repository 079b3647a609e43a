// Turns a profile file into a gateway.

import { basename } from "node:path";
import { YamlFile } from "../../shared/input/yaml-file.ts";
import { parsedOrUndefined } from "../../shared/json.ts";
import { valueAt } from "../../shared/paths.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { slugOf } from "../../shared/text.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS, UTC } from "../../shared/time.ts";
import type { Gateway } from "../gateway.ts";
import { plainIds } from "../ids.ts";
import { WIB } from "../indonesia.ts";
import { asText, type BodyFormat, FORM_BODY, JSON_BODY } from "../signing/formats.ts";
import type { Scheme } from "../signing/scheme.ts";
import { createSigner, type Signer } from "../signing/signer.ts";
import { parseTemplate, uses } from "../signing/template.ts";
import { conflictsIn, headersOf } from "./conflicts.ts";
import { bodyValuesOf, eventsOf } from "./events.ts";
import { type Profile, profileSchema } from "./schema.ts";

// Ours, for a profile that doesn't say.
const DEFAULT_LADDER_MS = [1, 5, 30, 150, 360, 1440].map((minutes) => minutes * MINUTE_MS);
const DEFAULT_DEADLINE_MS = 10 * SECOND_MS;
const DEFAULT_TOLERANCE = { behind: 5 * MINUTE_MS, ahead: 5 * MINUTE_MS };
const DEFAULT_GRACE_MS = 24 * HOUR_MS;
const ENDPOINTS_PER_MODE = 5;

function schemeOf({ signature }: Profile): Scheme {
  const { algorithm, encoding, key, key_prefix, header, field, separator } = signature;
  const value = parseTemplate(signature.value);
  // With a separator and no {signatures}, it is the whole value that repeats.
  const isEntry = separator !== undefined && uses(value, "signature");
  return {
    algorithm,
    encoding,
    key,
    field,
    separator,
    keyPrefix: key_prefix,
    content: parseTemplate(signature.content ?? "{body}"),
    headers: [header ?? []].flat(),
    entry: isEntry ? value : parseTemplate(signature.entry ?? "{signature}"),
    value: (isEntry ? parseTemplate("{signature}") : value).map((part) =>
      typeof part === "object" && part.name === "signature" ? { ...part, name: "signatures" } : part,
    ),
  };
}

function signerOf(profile: Profile, format: BodyFormat, file: YamlFile): Signer {
  const { timestamp_format, tolerance = DEFAULT_TOLERANCE, url, algorithm } = profile.signature;
  const signer = createSigner({
    format,
    headers: headersOf(profile),
    scheme: schemeOf(profile),
    timestampFormat: timestamp_format,
    tolerance: { behindMs: tolerance.behind, aheadMs: tolerance.ahead },
    signedUrl: url,
    bodyValues: bodyValuesOf(profile),
  });
  const source = `${file.path}:${file.lineOf(["signature", algorithm === "token" ? "algorithm" : "key"])}`;
  return {
    ...signer,
    secretProblem(secret) {
      const problem = signer.secretProblem(secret);
      return problem && `${problem}, as ${source} says`;
    },
  };
}

const acknowledger =
  ({ refusal }: Profile): Gateway["delivery"]["acknowledges"] =>
  ({ status, body }) =>
    isSuccess(status) &&
    !(refusal && asText(valueAt(parsedOrUndefined(body ?? ""), refusal.field)) === String(refusal.value));

/** `takenNames` are those of the gateways in code, whose databases a profile couldn't serve. */
export function readProfile(path: string, takenNames: string[]): Gateway {
  const file = new YamlFile(path, { hasPlaceholders: true });
  for (const event of ["paid", "expired", "failed", "ping"]) file.typeValues(["events", event, "body"]);
  const profile = file.read(profileSchema);
  const name = profile.name ?? basename(path).replace(/\.\w+$/, "");
  const problems = conflictsIn(profile);
  if (takenNames.includes(slugOf(name)))
    problems.push({ path: ["name"], cause: `"${name}" is a built-in gateway; give this profile another name` });
  if (problems.length > 0) throw file.refuse(problems);

  const { separator, grace = DEFAULT_GRACE_MS } = profile.signature;
  const ids = { event: plainIds(profile.ids?.event ?? "evt_"), payment: plainIds(profile.ids?.payment ?? "pay_") };
  const format = profile.body_format === "form" ? FORM_BODY : JSON_BODY;
  return {
    name,
    title: profile.title ?? name,
    description: profile.description ?? "",
    currency: profile.currency,
    timeZone: profile.currency === "IDR" ? WIB : UTC,
    ids,
    format,
    signer: signerOf(profile, format, file),
    ...eventsOf(profile, ids),
    delivery: {
      ladderMs: profile.ladder ?? DEFAULT_LADDER_MS,
      deadlineMs: profile.deadline ?? DEFAULT_DEADLINE_MS,
      endpointsPerMode: ENDPOINTS_PER_MODE,
      graceMs: separator === undefined ? 0 : grace,
      acknowledges: acknowledger(profile),
    },
    testing: { repeatsEvents: profile.repeats_events },
  };
}
