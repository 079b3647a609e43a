import { badInput } from "../errors.ts";
import { likelySpelling } from "./spelling.ts";

const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/**
 * Replaces `${NAME}` and `${NAME:-fallback}`. `$${NAME}` stays as the text `${NAME}`. A variable of `env` must not be
 * empty, but one of our `own` may be. `write` gets each value with its offset in the text.
 */
export function expandVariables(
  text: string,
  env: NodeJS.ProcessEnv,
  own: Record<string, string> = {},
  write: (value: string, offset: number) => string = (value) => value,
): string {
  return text.replace(
    REFERENCE,
    (reference, escaped: string, name: string, fallback: string | undefined, offset: number) => {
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
