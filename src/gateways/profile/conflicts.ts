// Keys of a profile that are each well formed, but can't work together.

import { likelySpelling, spellingHint } from "../../shared/input/spelling.ts";
import type { Problem } from "../../shared/input/validate.ts";
import { entriesBelow, isTree } from "../../shared/paths.ts";
import type { SigningRules } from "../signing/rules.ts";
import { isHmac } from "../signing/scheme.ts";
import { parseTemplate, placeholdersOf, uses } from "../signing/template.ts";
import { bodyValuesOf } from "./events.ts";
import { EVENT_VALUES, PAYMENT_VALUES, type Profile } from "./schema.ts";

type Rule = [isBroken: unknown, key: string, cause: string];

const contentOfProfile = ({ signature }: Profile) => parseTemplate(signature.content ?? "{body}");

export const headersOf = ({ headers }: Profile): SigningRules["headers"] =>
  Object.entries(headers ?? {}).map(([name, value]) => [name, parseTemplate(value)]);

function schemeRules(profile: Profile): Rule[] {
  const { algorithm, header, field, key, entry, separator, grace, ...signature } = profile.signature;
  const content = algorithm === "token" ? [] : contentOfProfile(profile);
  const value = parseTemplate(signature.value);
  const isCarried = (name: string, places: SigningRules["headers"]) => places.some(([, each]) => uses(each, name));
  const lost = placeholdersOf(content).find(
    ({ name }) =>
      [...EVENT_VALUES, ...PAYMENT_VALUES].includes(name) &&
      !isCarried(name, [["", value], ...headersOf(profile), ...(name === "timestamp" ? [] : bodyValuesOf(profile))]),
  )?.name;
  return [
    [!header && !field, "header", "say where the signature goes, with `header` or `field`"],
    [header && field, "field", "give either `header` or `field`, not both"],
    [
      field && uses(content, "body", "body_sha256_base64"),
      "content",
      "a signature in the body can't cover the whole body; name the signed fields, as {field:amount}",
    ],
    [algorithm === "token" && signature.content, "content", "a token is the secret itself, so nothing is signed"],
    [
      algorithm !== "token" && !isHmac(algorithm) && !uses(content, "secret"),
      "content",
      `${algorithm} has no key, so the content needs {secret}; or did you mean an hmac algorithm?`,
    ],
    [!isHmac(algorithm) && key !== "text", "key", "only an hmac algorithm decodes its secret"],
    [
      placeholdersOf(value).filter(({ name }) => name !== "timestamp").length !== 1,
      "value",
      "needs {signature} once, or {signatures} with a `separator`",
    ],
    [uses(value, "signatures") && separator === undefined, "value", "{signatures} needs a `separator`"],
    [entry && !uses(value, "signatures"), "entry", "goes with {signatures} in `value`"],
    [entry && !uses(parseTemplate(entry), "signature"), "entry", "needs {signature}"],
    [
      separator && uses(value, "signature") && uses(value, "timestamp"),
      "separator",
      'say which part repeats, as value: "t={timestamp},{signatures}" and entry: "v1={signature}"',
    ],
    [grace && !separator, "grace", "two secrets can sign only with a `separator`"],
    [
      lost === "timestamp",
      "content",
      "signs {timestamp}, but no header carries it. Put it in `value` or `headers`; to sign one that is in the body, name its {field:path}",
    ],
    [
      lost && lost !== "timestamp",
      "content",
      `signs {${lost}}, but no header or body carries it, so no handler could verify it`,
    ],
  ];
}

function referenceRules(profile: Profile): Rule[] {
  const headers = ["Content-Type", "User-Agent", ...Object.keys(profile.headers ?? {})];
  const paths = Object.values(profile.events).flatMap(({ body }) => entriesBelow(body).map(([path]) => path.join(".")));
  return placeholdersOf(contentOfProfile(profile)).flatMap(({ name, argument = "" }): Rule[] => {
    if (name === "header") {
      const isSent = headers.some((each) => each.toLowerCase() === argument.toLowerCase());
      return [[!isSent, "content", `{header:${argument}} is not in \`headers\`; ${spellingHint(argument, headers)}`]];
    }
    if (name !== "field") return [];
    // A field that no body has is signed as empty, which some gateways rely on. Only a near miss is taken for a slip.
    const meant =
      !paths.includes(argument) &&
      argument.length > 3 &&
      (likelySpelling(argument, paths, 1) ?? likelySpelling(argument.replaceAll("_", ""), paths, 0));
    return [
      [meant, "content", `no body has the field ${argument}; did you mean "${meant}"?`],
      [argument === profile.signature.field, "content", `${argument} holds the signature, so it can't be signed`],
    ];
  });
}

function headerProblems({ headers, signature }: Profile): Problem[] {
  const names = [...[signature.header ?? []].flat(), ...Object.keys(headers ?? {})];
  return names
    .filter((name, index) => names.findIndex((other) => other.toLowerCase() === name.toLowerCase()) < index)
    .map((name) => ({
      path: ["headers", name],
      cause: "this header is given twice, here or under `signature`",
      isKey: true,
    }));
}

function formProblems({ body_format, events, signature }: Profile): Problem[] {
  if (body_format !== "form") return [];
  const cause = 'a form has no nested values; name each field whole, as "bill[total]"';
  const nested = Object.entries(events).flatMap(([name, { body }]) =>
    Object.keys(body)
      .filter((key) => isTree(body[key]))
      .map((key) => ({ path: ["events", name, "body", key], cause })),
  );
  return signature.field?.includes(".") ? [...nested, { path: ["signature", "field"], cause }] : nested;
}

function typeProblems({ events }: Profile): Problem[] {
  const typed = Object.entries(events).filter(([, { type }]) => type);
  return typed
    .filter(([, { type }], index) => typed.findIndex(([, other]) => other.type === type) < index)
    .map(([name]) => ({ path: ["events", name, "type"], cause: "another event has this type" }));
}

export function conflictsIn(profile: Profile): Problem[] {
  const broken = [...schemeRules(profile), ...referenceRules(profile)].filter(([isBroken]) => isBroken);
  return [
    ...broken.map(([, key, cause]) => ({ path: ["signature", key], cause })),
    ...[headerProblems, formProblems, typeProblems].flatMap((problemsIn) => problemsIn(profile)),
  ];
}
