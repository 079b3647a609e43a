// The numbers in a buyer's request, and the same request with one of them changed.

import { parsedOrUndefined } from "../../../shared/json.ts";
import { entriesBelow, isTree, withValues } from "../../../shared/paths.ts";
import type { BrowserRequest } from "../../app/steps/browser.ts";

export interface NumberField {
  /** The same in every order's run. */
  name: string;
  value: number;
  withValue(value: number): BrowserRequest;
}

const NAMES_A_PRICE = /price|amount|total|cost|harga|nominal/i;
const NAMES_OTHER = /(?:id|qty|quantity|count|code|phone|zip)\]?$/i;

const numberIn = (value: unknown) =>
  /^\d+(?:\.\d+)?$/.test(String(value)) && !isTree(value) ? Number(value) : undefined;

export function numberFieldsOf(request: BrowserRequest): NumberField[] {
  const [url, body] = [new URL(request.url), String(request.body)];
  const where = `${request.method} ${url.pathname.replace(/[^/]*\d[^/]*/g, ":id")}`;
  const inForm = (text: string, put: (form: string) => BrowserRequest) =>
    [...new URLSearchParams(text)].map(([key, given], index, all) => ({
      key,
      given: given as unknown,
      withValue: (value: number) => put(String(new URLSearchParams(all.with(index, [key, String(value)])))),
    }));
  const json = parsedOrUndefined(body);
  const fields = [
    ...inForm(url.search, (search) => ({ ...request, url: Object.assign(new URL(url), { search }).href })),
    ...(request.headers["content-type"]?.includes("urlencoded")
      ? inForm(body, (form) => ({ ...request, body: form }))
      : []),
    ...(isTree(json) ? entriesBelow(json) : []).map(([path, given]) => ({
      key: path.join("."),
      given,
      withValue(value: number) {
        const changed = withValues(json as never, {
          [path.join(".")]: typeof given === "string" ? String(value) : value,
        });
        return { ...request, body: JSON.stringify(changed) };
      },
    })),
  ];
  return fields.flatMap(({ key, given, withValue }) => {
    const value = numberIn(given);
    return value ? [{ name: `${key} of ${where}`, value, withValue }] : [];
  });
}

/** By its name, or by being the order's amount, in whole or in minor units. */
export function holdsPrice({ name, value }: NumberField, amount: number): boolean {
  const [key = ""] = name.split(" of ");
  return !NAMES_OTHER.test(key) && (NAMES_A_PRICE.test(key) || value === amount || Math.round(value * 100) === amount);
}
