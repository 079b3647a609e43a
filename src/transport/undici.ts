import { createRequire } from "node:module";
import type * as Undici from "undici";

let undici: typeof Undici | undefined;

/** Loaded at the first request, since it would add a third to the server's start-up. */
export function loadUndici(): typeof Undici {
  undici ??= createRequire(import.meta.url)("undici") as typeof Undici;
  return undici;
}
