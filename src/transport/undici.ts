import { createRequire } from "node:module";
import type * as Undici from "undici";

const require = createRequire(import.meta.url);

let undici: typeof Undici | undefined;

/** Loaded at the first request, since it is slow to load and a server can start without it. */
export function loadUndici(): typeof Undici {
  if (undici) return undici;
  // The first undici to load becomes the dispatcher of the user's global `fetch`. Reading this loads Node's own.
  void globalThis.Response;
  undici = require("undici") as typeof Undici;
  return undici;
}
