/** Keywords of JSON Schema that refuse input which was taken without them. */
const NARROWING = /^(?:enum|const|pattern|format|required|additionalProperties|(?:min|max)(?:imum|Length|Items))$/;

const lacking = (wanted, found) => wanted.filter((each) => !found.includes(each));

function listBreaks(before, now, path, reworded) {
  const isAnswer = path.includes("responses");
  if (path.at(-1) === "required" && !isAnswer) return lacking(now, before).map((name) => `now requires ${name}`);
  return before
    .filter((item) => !now.some((other) => breaksBetween(item, other, reworded, path).length === 0))
    .map((item) => `lost or changed ${JSON.stringify(item).slice(0, 200)}`);
}

/**
 * How `now` would break a program that was written for `before`. Additions are no break.
 * `reworded` gives, for a released text, the newer one that was judged to mean the same.
 */
export function breaksBetween(before, now, reworded = {}, path = []) {
  const here = (what) => `${path.join(" > ")}: ${what}`;
  const isInput = !path.includes("responses");
  if (now === undefined) {
    const isLoosened = isInput && ["enum", "required"].includes(path.at(-1)) && Array.isArray(before);
    return isLoosened ? [] : [here("removed")];
  }
  if (Array.isArray(before)) return listBreaks(before, [now].flat(), path, reworded).map(here);
  if (!(before instanceof Object)) {
    if (isInput && path.at(-1) === "maximum" && now > before) return [];
    const isKept = [now].flat().includes(before) || (typeof before === "string" && reworded[before] === now);
    return isKept ? [] : [here(`was ${JSON.stringify(before)}, and is ${JSON.stringify(now)}`)];
  }
  const isSchema = typeof before.type === "string" || Array.isArray(before.type);
  const narrowed = isInput && isSchema ? Object.keys(now).filter((key) => NARROWING.test(key) && !(key in before)) : [];
  return [
    ...narrowed.map((key) => here(`is narrowed by ${key}`)),
    ...Object.keys(before).flatMap((key) => breaksBetween(before[key], now?.[key], reworded, [...path, key])),
  ];
}
