import { badInput } from "../errors.ts";
import { likelySpelling } from "./spelling.ts";

const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}|\$(HOOKLADDER_\w+|PORT\b)/g;

/**
 * Replaces `${NAME}` and `${NAME:-fallback}`. `$${NAME}` stays as the text `${NAME}`. A variable of `env` must not be
 * empty, but one of our `own` may be. Our own need no braces. `write` gets each value with its offset in the text.
 */
export function expandVariables(
  text: string,
  env: NodeJS.ProcessEnv,
  own: Record<string, string> = {},
  write: (value: string, offset: number) => string = (value) => value,
): string {
  return text.replace(
    REFERENCE,
    (
      reference,
      escaped: string,
      name: string,
      fallback: string | undefined,
      bare: string | undefined,
      offset: number,
    ) => {
      if (bare) return Object.hasOwn(own, bare) ? write(own[bare] ?? "", offset) : reference;
      if (escaped) return reference.slice(1);
      const value = Object.hasOwn(own, name) ? own[name] || (fallback ?? "") : env[name] || fallback;
      if (value !== undefined) return write(value, offset);
      const meant = likelySpelling(name, Object.keys(own), 2);
      throw badInput(
        `the environment variable ${name} is not set, or is empty${meant ? `; did you mean ${meant}?` : ""}`,
      );
    },
  );
}
