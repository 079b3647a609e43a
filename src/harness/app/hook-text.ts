// Reading a hook: a request, or else a shell command.
import { badInput } from "../../shared/errors.ts";
import { expandVariables } from "../../shared/input/variables.ts";
import { parsedOrUndefined } from "../../shared/json.ts";
import { isTree } from "../../shared/paths.ts";
import { parseTarget, withScheme } from "../../shared/target.ts";

export interface HookRequest {
  method: "GET" | "POST";
  /** A path or a URL, with its variables still in it. */
  address: string;
}

export function requestIn(hook: unknown): HookRequest | undefined {
  const [, method, address] = (typeof hook === "string" && /^(GET|POST)\s+(.+)$/is.exec(hook.trim())) || [];
  return method && address ? { method: method.toUpperCase() === "GET" ? "GET" : "POST", address } : undefined;
}

/** Values are URL-encoded, so that they stay text, but for one at the very start, which is the base URL. */
export function urlOf(address: string, origin: string | undefined, own: Record<string, string>): string {
  if (/\s/.test(address))
    throw badInput("a request is just GET or POST and a path or URL; for a body or headers, use a curl command");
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
  return json ?? last;
}
