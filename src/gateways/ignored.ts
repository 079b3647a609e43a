import type { IncomingHttpHeaders } from "node:http";
import { entriesBelow, isTree } from "../shared/paths.ts";
import { excerpt } from "../shared/text.ts";

const SWITCHED_OFF = ["", "false", "null"];

/**
 * Finds the listed parameters in a call. An entry is a header, or a dotted path in which `*` is any index. `path=a,b`
 * matters only with those values, and `path!=a,b` only with others.
 */
export function ignoredFinder(list: string) {
  const rules = (list.match(/\S+/g) ?? []).map((entry) => {
    const [path = "", sign, values = ""] = entry.split(/(!?=)/);
    return { path, matters: (value: string) => !sign || values.split(",").includes(value) === (sign === "=") };
  });
  return ({ body, query, headers }: { body: unknown; query: unknown; headers: IncomingHttpHeaders }): string[] => {
    const found = [body, query, headers]
      .flatMap((part) => entriesBelow(part))
      .flatMap(([keys, value]) => {
        // A query's brackets aren't parsed.
        const path = keys.join(".").replace(/\[\d*\]|\.\d+(?=\.|$)/g, ".*");
        const isSet = isTree(value) ? Object.keys(value).length > 0 : !SWITCHED_OFF.includes(String(value));
        if (!isSet || !rules.some((rule) => rule.path === path && (isTree(value) || rule.matters(String(value)))))
          return [];
        return path.endsWith(".*") ? `${path.slice(0, -2)}=${excerpt(String(value))}` : path.replaceAll(".*", "");
      });
    return [...new Set(found)];
  };
}
