import { parsedOrUndefined } from "../../shared/json.ts";
import { isTree, type Tree } from "../../shared/paths.ts";

/** How a payload becomes a request's body. */
export interface BodyFormat {
  name: "json" | "form";
  contentType: string;
  encode(payload: Tree): string;
  /** Undefined for a body that is damaged. */
  decode(body: string): Tree | undefined;
  /** The same payload in other bytes, which parsing it and writing it again doesn't bring back. */
  respell(body: string): string;
}

const hexOf = (letter: string) => letter.charCodeAt(0).toString(16).padStart(2, "0");

export const JSON_BODY: BodyFormat = {
  name: "json",
  contentType: "application/json",
  encode: (payload) => JSON.stringify(payload),
  decode(body) {
    const payload = parsedOrUndefined(body);
    return isTree(payload) ? payload : undefined;
  },
  respell: (body) => body.replace(body.includes("&") ? /&/ : /(?<=")[A-Za-z]/, (letter) => `\\u00${hexOf(letter)}`),
};

export const FORM_BODY: BodyFormat = {
  name: "form",
  contentType: "application/x-www-form-urlencoded",
  encode(payload) {
    const fields = Object.entries(payload).filter(([, value]) => value !== undefined);
    return String(new URLSearchParams(fields.map(([name, value]): [string, string] => [name, asText(value)])));
  },
  decode: (body) => Object.fromEntries(new URLSearchParams(body)),
  respell: (body) => body.replace(/^\w/, (letter) => `%${hexOf(letter)}`),
};

/** A payload's value as it is signed, or written into longer text. */
export const asText = (value: unknown): string => (isTree(value) ? JSON.stringify(value) : String(value ?? ""));
