import { resolve } from "node:path";
import { badInput } from "../../shared/errors.ts";

export interface DatabaseAddress {
  kind: "sqlite" | "postgres" | "mysql";
  /** A SQLite file's absolute path, or a server's URL. */
  location: string;
  /** Without its password. */
  shown: string;
  /** Undefined for a file, and for a server's Unix socket. */
  host?: string;
}

const KINDS = new Map<string, DatabaseAddress["kind"]>([
  ["postgres", "postgres"],
  ["postgresql", "postgres"],
  ["mysql", "mysql"],
  ["mariadb", "mysql"],
]);

/** No refusal quotes the text, which may hold a password. */
export function parseDatabaseAddress(text: string, folder: string): DatabaseAddress {
  const scheme = /^([a-z][\w+]+):\/\//i.exec(text)?.[1]?.toLowerCase();
  if (!scheme) {
    if (/^:memory:$|[@;=]/.test(text)) throw badInput("must be a SQLite file's path, or a postgres:// or mysql:// URL");
    const location = resolve(folder, text.replace(/^file:/, ""));
    return { kind: "sqlite", location, shown: location };
  }
  const kind = KINDS.get(scheme);
  if (!kind)
    throw badInput(`${scheme}:// is unknown; give a SQLite file's plain path, or a postgres:// or mysql:// URL`);
  const url = URL.parse(text);
  if (!url || /@/.test(url.pathname + url.hash))
    throw badInput("is not a URL; in a password, write / as %2F, # as %23 and ? as %3F");
  const host = url.searchParams.get("host") ?? decodeURIComponent(url.hostname).replace(/^\[|\]$/g, "");
  return {
    kind,
    location: text,
    shown: `${url.protocol}//${url.username && `${url.username}@`}${url.host}${url.pathname}`,
    host: host === "" || host.startsWith("/") ? undefined : host.toLowerCase(),
  };
}
