// Dotted paths into JSON values, such as `data.items.0.price`.
export type Tree = Record<string, unknown>;

export const isTree = (value: unknown): value is Tree => value instanceof Object;

/** `split` makes new strings, which are slow as keys, and signing looks up the same few for every request. */
const keysOf = (path: string) => (path.includes(".") ? path.split(".") : [path]);

export const valueAt = (tree: unknown, path: string): unknown =>
  keysOf(path).reduce((node, key) => (isTree(node) && Object.hasOwn(node, key) ? node[key] : undefined), tree);

function withValue(tree: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(tree, key), rest, value);
  return Array.isArray(tree) ? Object.assign([...tree], { [key]: inner }) : { ...(isTree(tree) && tree), [key]: inner };
}

/** A copy with the values at these paths replaced. Parents that are absent are created. */
export const withValues = (tree: Tree, values: Tree): Tree =>
  Object.entries(values).reduce((copy, [path, value]) => withValue(copy, keysOf(path), value) as Tree, tree);

/** Every value below the top, parents before their children. */
export const entriesBelow = (tree: unknown, parent: string[] = []): [path: string[], value: unknown][] =>
  Object.entries(isTree(tree) ? tree : {}).flatMap(([key, value]) => {
    const path = [...parent, key];
    return [[path, value], ...entriesBelow(value, path)];
  });

/** A copy with each value that has no children replaced. */
export function mapLeaves(tree: unknown, replace: (leaf: unknown) => unknown): unknown {
  if (Array.isArray(tree)) return tree.map((item) => mapLeaves(item, replace));
  if (!isTree(tree)) return replace(tree);
  return Object.fromEntries(Object.entries(tree).map(([key, value]) => [key, mapLeaves(value, replace)]));
}

/** For `withValues`: the same value at each path. */
export const atEach = (paths: readonly string[], value: unknown): Tree =>
  Object.fromEntries(paths.map((path) => [path, value]));

/** A copy without what is at these paths. */
export function omit(tree: Tree, paths: string[]): Tree {
  const copy = { ...tree };
  for (const [key = "", ...rest] of paths.map(keysOf)) {
    if (rest.length === 0) delete copy[key];
    else if (isTree(copy[key])) copy[key] = omit(copy[key], [rest.join(".")]);
  }
  return copy;
}
