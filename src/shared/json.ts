import { badInput } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { isTree } from "./paths.ts";

/** Goes level by level, because what reads it afterwards recurses. */
export function withinLimits<Value>(value: Value, name: string, mostValues: number = LIMITS.jsonValues): Value {
  let [level, count] = [[value] as unknown[], 0];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth > LIMITS.jsonDepth) throw badInput(`${name} is nested more than ${LIMITS.jsonDepth} deep.`, "too_deep");
    level = level.flatMap((each) => (isTree(each) ? Object.values(each) : []));
    count += level.length;
    if (count > mostValues) throw badInput(`${name} has more than ${mostValues} values.`, "too_many_values");
  }
  return value;
}

export function parsedOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
