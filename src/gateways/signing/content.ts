import { createHash } from "node:crypto";
import { type Tree, valueAt } from "../../shared/paths.ts";
import { asText } from "./formats.ts";
import { headerValue, type SigningRules } from "./rules.ts";
import { type Scheme, withoutPrefix } from "./scheme.ts";
import { fill } from "./template.ts";

/** The request that a signature is made for, or checked against. */
export interface SignedParts {
  readonly body: string;
  /** The body decoded, once that has been needed. */
  payload?: Tree;
  headers: Record<string, string>;
  url: string;
  /** `{timestamp}`, `{id}` and the payment's values. */
  textOf(name: string): string;
}

/** The text that is hashed. `bodyStandsAs` takes the body's place, for the log. */
export function contentOf(
  rules: SigningRules,
  scheme: Scheme,
  parts: SignedParts,
  secret: string,
  bodyStandsAs = parts.body,
): string {
  return fill(scheme.content, ({ name, argument = "" }) => {
    switch (name) {
      case "body":
        return bodyStandsAs;
      case "body_sha256_base64":
        return createHash("sha256").update(parts.body).digest("base64");
      case "secret":
        return withoutPrefix(scheme, secret);
      case "url":
        return rules.signedUrl ?? parts.url;
      case "path":
        return new URL(rules.signedUrl ?? parts.url).pathname;
      case "header":
        return headerValue(parts.headers, argument) ?? "";
      case "field":
        parts.payload ??= rules.format.decode(parts.body);
        return asText(valueAt(parts.payload, argument));
      default:
        return parts.textOf(name);
    }
  });
}
