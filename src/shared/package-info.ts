import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// By the package's own name, since this file runs from the source, from the build and from the bundle.
const ROOT = dirname(createRequire(import.meta.url).resolve("hookladder/package.json"));

/** The path of a file that ships in the package. */
export const packagePath = (relative: string): string => join(ROOT, relative);

export const VERSION: string = JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;

export const USER_AGENT = `hookladder/${VERSION}`;
