import type { NetConnectOpts } from "node:net";
import { resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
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

/** Where a server listens. */
export function socketOf({ kind, location, host = "localhost" }: DatabaseAddress): NetConnectOpts {
  const { searchParams, hostname, port: given } = new URL(location);
  const port = Number(searchParams.get("port") || given || (kind === "postgres" ? 5432 : 3306));
  const folder = searchParams.get("host") ?? decodeURIComponent(hostname);
  const path = folder.startsWith("/") ? `${folder}/.s.PGSQL.${port}` : searchParams.get("socketPath");
  return path ? { path } : { host, port, noDelay: true, autoSelectFamily: true };
}

/** What to give the application, so that it connects to this port. Many frameworks take the parts, and no URL. */
export function relayedVariables({ kind, location }: DatabaseAddress, port: number): Record<string, string> {
  if (kind === "sqlite") return { HOOKLADDER_DATABASE: location };
  const url = Object.assign(new URL(location), { hostname: "127.0.0.1", port });
  for (const name of ["host", "port", "socketPath"]) if (url.searchParams.has(name)) url.searchParams.delete(name);
  return {
    HOOKLADDER_DATABASE: url.href,
    HOOKLADDER_DATABASE_HOST: url.hostname,
    HOOKLADDER_DATABASE_PORT: url.port,
    HOOKLADDER_DATABASE_NAME: percentDecode(url.pathname.slice(1)),
    HOOKLADDER_DATABASE_USER: percentDecode(url.username),
    HOOKLADDER_DATABASE_PASSWORD: percentDecode(url.password),
  };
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
