import { patternIn } from "../../../shared/config/steps.ts";
import { parsedOrUndefined } from "../../../shared/json.ts";
import { entriesBelow, isTree, valueAt } from "../../../shared/paths.ts";
import { excerpt } from "../../../shared/text.ts";
import { valueIn } from "../hook-text.ts";

/** A path is looked up in the output's JSON. A pattern is tried on `urls` and then on the output. */
export function findSaved(source: string, output: string, urls: string[]): { value: unknown } | { cause: string } {
  const pattern = patternIn(source);
  if (pattern) {
    const found = pattern.exec([...urls, output].join("\n"));
    return found ? { value: found[1] ?? found[0] } : { cause: `nothing matches ${source}` };
  }
  const tree = parsedOrUndefined(output) ?? valueIn(output);
  const path = source.replace(/\[(\d+)\]/g, ".$1").replace(/^\$?\./, "");
  const value = path === "" ? tree : valueAt(tree, path);
  if (value !== undefined && value !== null) return { value };
  if (!isTree(tree)) return { cause: `the answer isn't JSON, so it has no ${source}` };
  const paths = entriesBelow(tree).flatMap(([keys, each]) => (isTree(each) || each === null ? [] : [keys.join(".")]));
  return { cause: `the answer has no ${source}. It has: ${excerpt(paths.join(", "), 400) || "nothing"}` };
}
