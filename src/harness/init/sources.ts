// The files of a project that `init` may read. A real .env is never among them.

import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { globSync } from "tinyglobby";

/** The text of a file in a folder, or undefined. */
export type Reader = (name: string) => string | undefined;

export interface Source {
  /** With forward slashes, from the application's folder. */
  path: string;
  text: string;
}

const MOST_FILES = 5000;
const LARGEST_BYTES = 512 * 1024;
const NOT_THE_APPLICATION = [
  "**/{node_modules,vendor,venv,site-packages,dist,build,target,storage,coverage,test,tests,__tests__,spec,e2e}/**",
  "**/*.{test,spec,min,d}.*",
];
const MANIFESTS =
  "{package.json,composer.json,requirements.txt,pyproject.toml,Pipfile,go.mod,Gemfile,manage.py,pom.xml,build.gradle,build.gradle.kts}";

export const readerOf =
  (folder: string): Reader =>
  (name) => {
    const path = join(folder, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= LARGEST_BYTES ? legacyHookDecode(readFileSync(path), "utf-8") : undefined;
  };

const find = (cwd: string, pattern: string, deep: number) =>
  globSync(pattern, { cwd, deep, ignore: NOT_THE_APPLICATION, followSymbolicLinks: false }).sort(
    (a, b) => a.split("/").length - b.split("/").length || a.localeCompare(b),
  );

/** The project's own, and then those below it that hold a program, such as `backend`. */
export const foldersOf = (folder: string) => [
  ...new Set([".", ...find(folder, `**/${MANIFESTS}`, 3).map(posix.dirname)]),
];

export function sourcesOf(folder: string): Source[] {
  const read = readerOf(folder);
  return find(folder, "**/*.{js,mjs,cjs,jsx,ts,mts,tsx,php,py,rb,go,java,kt,properties}", 10)
    .slice(0, MOST_FILES)
    .map((path) => ({ path, text: read(path) ?? "" }));
}

export const exampleEnvOf = (read: Reader) =>
  [".env", "env", ".env.local", ".env.development"]
    .flatMap((name) => ["example", "sample", "template", "dist"].flatMap((kind) => read(`${name}.${kind}`) ?? []))
    .concat(read("example.env") ?? [], read("sample.env") ?? [])
    .join("\n");
