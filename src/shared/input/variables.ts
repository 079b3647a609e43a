import { badInput } from "../errors.ts";

const REFERENCE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Replaces `${NAME}` and `${NAME:-fallback}`. `$${NAME}` stays as the text `${NAME}`. */
export function expandVariables(text: string, env: NodeJS.ProcessEnv): string {
  return text.replace(REFERENCE, (reference, escaped: string, name: string, fallback: string | undefined) => {
    if (escaped) return reference.slice(1);
    const value = env[name] || fallback;
    if (value === undefined) throw badInput(`the environment variable ${name} is not set, or is empty`);
    return value;
  });
}
