import { DomUtils, parseDocument } from "htmlparser2";
import { patternIn } from "../../../shared/config/steps.ts";
import { parsedOrUndefined, withinLimits } from "../../../shared/json.ts";
import { entriesBelow, isTree, valueAt } from "../../../shared/paths.ts";
import { excerpt } from "../../../shared/text.ts";
import { valueIn } from "../hook-text.ts";

/** A path is looked up in the output's JSON. A pattern is tried on `urls` and then on the output. */
export function findSaved(source: string, output: string, urls: string[]): { value: unknown } | { cause: string } {
  const pattern = patternIn(source);
  if (pattern) {
    const found = pattern.exec([...urls, output].join("\n"));
    if (!found) return { cause: `nothing matches ${source}` };
    const value = found[1] ?? found[0];
    const isEscaped = /<\w/.test(output) && parsedOrUndefined(output) === undefined;
    return {
      value: isEscaped ? value.replace(/&#?\w+;/g, (entity) => DomUtils.textContent(parseDocument(entity))) : value,
    };
  }
  const tree = withinLimits(parsedOrUndefined(output), "What a hook gave", Infinity) ?? valueIn(output);
  const path = source.replace(/\[(\d+)\]/g, ".$1").replace(/^\$?\./, "");
  const value = path === "" ? tree : valueAt(tree, path);
  if (Number.isInteger(value) && !Number.isSafeInteger(value))
    return {
      cause: `${source} has more digits than a JSON number keeps. Save it with a pattern, such as /"id": ?(\\d+)/`,
    };
  if (value !== undefined && value !== null) return { value };
  if (!isTree(tree)) return { cause: `the answer isn't JSON, so it has no ${source}` };
  const paths = entriesBelow(tree).flatMap(([keys, each]) => (isTree(each) || each === null ? [] : [keys.join(".")]));
  return { cause: `the answer has no ${source}. It has: ${excerpt(paths.join(", "), 400) || "nothing"}` };
}
