import { createRequire } from "node:module";
import type * as Undici from "undici";

const require = createRequire(import.meta.url);

let undici: Pick<typeof Undici, "Client" | "buildConnector"> | undefined;

/**
 * Loaded at the first request, and only these two parts: the whole package takes three times as long,
 * and replaces the dispatcher behind the global `fetch` of the user's own tests. They are private files, so package.json
 * asks for one exact version.
 */
export function loadUndici(): NonNullable<typeof undici> {
  undici ??= {
    Client: require("undici/lib/dispatcher/client.js"),
    buildConnector: require("undici/lib/core/connect.js"),
  };
  return undici;
}
