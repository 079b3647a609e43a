// Reading a hook's address, and what it printed.
import { badInput } from "../../shared/errors.ts";
import { expandVariables } from "../../shared/input/variables.ts";
import { parsedOrUndefined, withinLimits } from "../../shared/json.ts";
import { isTree } from "../../shared/paths.ts";
import { parseTarget, withScheme } from "../../shared/target.ts";

/** Values are URL-encoded, so that they stay text, but for one at the very start, which is the base URL. */
export function urlOf(address: string, origin: string | undefined, own: Record<string, string>): string {
  if (/\s/.test(address))
    throw badInput(
      "a request is just a method and a path or URL; for a body or headers, write a step with json, form or headers",
    );
  const bare = /(?<!\$)\$(HOOKLADDER_\w+|PORT\b)/.exec(address)?.[1];
  if (bare) throw badInput(`in a request, write $${bare} as \${${bare}}`);
  const expanded = expandVariables(address, process.env, own, (value, offset) =>
    offset === 0 ? value : encodeURIComponent(value),
  );
  if (expanded.startsWith("/") && origin === undefined)
    throw badInput("a path needs a real handler to belong to; give a whole URL");
  const url = expanded.startsWith("/") ? origin + expanded : withScheme(expanded);
  parseTarget(url);
  return url;
}

/** A hook's value: all of its output if that is JSON, else its last line. */
export function valueIn(output: string): unknown {
  const last = output.slice(output.lastIndexOf("\n") + 1).trim();
  const json = [output, last].map(parsedOrUndefined).find(isTree);
  return withinLimits(json, "What a hook gave", Infinity) ?? last;
}
