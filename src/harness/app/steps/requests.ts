// From a step as it is written to its request. Each value is escaped for the place that it goes to.

import { asText } from "../../../gateways/signing/formats.ts";
import type { HookStep } from "../../../shared/config/steps.ts";
import { basicAuthorization } from "../../../shared/credentials.ts";
import { badInput } from "../../../shared/errors.ts";
import { expandVariables } from "../../../shared/input/variables.ts";
import { parsedOrUndefined } from "../../../shared/json.ts";
import { isTree, mapLeaves, type Tree } from "../../../shared/paths.ts";
import type { BrowserRequest } from "./browser.ts";
import type { Submission } from "./form.ts";

/** The run's variables, and the values that steps have saved. */
export type Values = Tree;

export const asVariables = (values: Values): Record<string, string> =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, asText(value)]));

const filled = (text: string, values: Values) => expandVariables(text, process.env, asVariables(values));

/** A saved value that stands alone keeps its type, so an id stays a number. */
function jsonOf(json: unknown, values: Values): string {
  const tree = typeof json === "string" ? parsedOrUndefined(json) : undefined;
  return JSON.stringify(
    mapLeaves(isTree(tree) ? tree : json, (leaf) => {
      if (typeof leaf !== "string") return leaf;
      const name = /^\$\{(\w+)\}$/.exec(leaf)?.[1];
      return name && Object.hasOwn(values, name) ? values[name] : filled(leaf, values);
    }),
  );
}

function authorizationOf(auth: NonNullable<HookStep["auth"]>, values: Values): string {
  if (typeof auth !== "string" && auth.bearer) return `Bearer ${filled(auth.bearer, values)}`;
  const pair = typeof auth === "string" ? auth : `${auth.user ?? ""}:${auth.password ?? ""}`;
  return basicAuthorization(filled(pair, values));
}

export function headersOf({ headers, auth }: HookStep, values: Values): Record<string, string> {
  const own = Object.entries(headers ?? {}).map(
    ([name, value]) => [name.toLowerCase(), filled(value, values)] as const,
  );
  const all = { ...(auth && { authorization: authorizationOf(auth, values) }), ...Object.fromEntries(own) };
  const [unfit] = Object.entries(all).find(([, value]) => /[^\t\x20-\x7e\x80-\xff]/.test(value)) ?? [];
  if (unfit) throw badInput(`the header ${unfit} has a line break, or another character that a header can't hold`);
  return all;
}

/** The step's own fields replace the form's. */
export async function formRequest(
  { method, url, fields, isMultipart }: Submission,
  { form = {} }: HookStep,
  values: Values,
): Promise<BrowserRequest> {
  const all = new URLSearchParams(fields.filter(([name]) => !Object.hasOwn(form, name)));
  for (const [name, given] of Object.entries(form))
    for (const value of [given].flat()) all.append(name, filled(value, values));
  if (method === "GET") return { method, url: `${url.replace(/[?#].*/s, "")}?${all}`, headers: {}, body: "" };
  const parts = new FormData();
  for (const [name, value] of all) parts.append(name, value);
  const encoded = new Response(isMultipart ? parts : all);
  // Browsers send a form's type without its charset.
  const type = encoded.headers.get("content-type")?.replace(";charset=UTF-8", "") ?? "";
  return { method, url, headers: { "content-type": type }, body: await encoded.text() };
}

export async function plainRequest(
  method: string,
  url: string,
  step: HookStep,
  values: Values,
): Promise<BrowserRequest> {
  const fields = method === "GET" && step.form ? [...new URL(url).searchParams] : [];
  if (step.form) return formRequest({ method, url, fields, isMultipart: false }, step, values);
  if (step.json === undefined) return { method, url, headers: {}, body: "" };
  return { method, url, headers: { "content-type": "application/json" }, body: jsonOf(step.json, values) };
}
