const kindOf = (value) => (value === null ? "null" : Array.isArray(value) ? "list" : typeof value);

const pathsIn = (tree, parent) =>
  Object.entries(tree instanceof Object ? tree : {}).flatMap(([key, value]) => {
    const path = Array.isArray(tree) ? `${parent}[]` : parent ? `${parent}.${key}` : key;
    return [[path, kindOf(value)], ...pathsIn(value, path)];
  });

/** Each path's kind of value. A list's items share one path. */
const shapeOf = (json) => new Map(pathsIn(json, ""));

/** What is below a missing field, a null or an empty list says nothing more. */
function onlyIn(shape, other) {
  const parentOf = (path) => path.replace(/(?:\.[^.]+|\[\])$/, "");
  return [...shape.keys()].filter(
    (path) => !other.has(path) && (parentOf(path) === path || other.get(parentOf(path)) === "object"),
  );
}

export function differences(theirs, ours) {
  const [vendor, simulator] = [shapeOf(theirs.json), shapeOf(ours.json)];
  const listed = (words, paths) => (paths.length > 0 ? [`${words}: ${paths.join(", ")}`] : []);
  return [
    ...(theirs.status === ours.status ? [] : [`status: ${theirs.status} at the vendor, ${ours.status} here`]),
    ...listed("only at the vendor", onlyIn(vendor, simulator)),
    ...listed("only here", onlyIn(simulator, vendor)),
    ...[...vendor]
      .filter(([path, kind]) => simulator.has(path) && simulator.get(path) !== kind)
      .map(([path, kind]) => `${path}: ${kind} at the vendor, ${simulator.get(path)} here`),
  ];
}
