import { unescape as percentDecode } from "node:querystring";
import { basicAuthorization } from "./credentials.ts";
import { badInput } from "./errors.ts";
import { MASK, maskQuery, QUERY_SECRET } from "./mask.ts";

/** A handler's URL, taken apart for sending. */
export interface Target {
  origin: string;
  /** Without brackets. */
  hostname: string;
  /** Path and query as typed. */
  path: string;
  authorization: string | undefined;
  /** The URL with its password and the keys in its query masked, for lists and logs. */
  shown: string;
  /** The URL as typed, without a user or password. */
  bare: string;
}

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
const AFTER_AUTHORITY = /^https?:\/\/[^/?#\\]+([/?][^#]*)?(?:#.*)?$/i;

export function withScheme(typed: string): string {
  const url = typed.trim();
  return HAS_SCHEME.test(url) ? url : `http://${url}`;
}

export function parseTarget(url: string): Target {
  if (!/^https?:/i.test(url)) throw badInput("must start with http:// or https://");
  const match = AFTER_AUTHORITY.exec(url);
  const parsed = match && URL.canParse(url) ? new URL(url) : undefined;
  // "3000" parses as the address 0.0.11.184, and "http:/host" as a host named http.
  if (!parsed || /^https?:\/\/(?:\d+|https?:?)(?:\/|$)/i.test(url) || parsed.port === "0") {
    throw badInput("is not a URL; write it as localhost:3000/webhook or https://example.com/webhook");
  }
  // Not `parsed.pathname`, which resolves dots and re-encodes: only what HTTP can't carry is escaped.
  const typedPath = (match?.[1] ?? "").replace(/[^!-~]+/g, (text) => encodeURI(Buffer.from(text).toString()));
  const { origin, protocol, host, username, password } = parsed;
  const credentials = username || password ? `${percentDecode(username)}:${percentDecode(password)}` : undefined;
  // With no password, the user name is the credential.
  const maskedUser = credentials ? `${password ? `${username}:` : ""}${MASK}@` : "";
  return {
    origin,
    hostname: parsed.hostname.replace(/^\[|\]$/g, ""),
    path: typedPath.startsWith("/") ? typedPath : `/${typedPath}`,
    authorization: credentials && basicAuthorization(credentials),
    shown: `${protocol}//${maskedUser}${host}${maskQuery(typedPath)}`,
    bare: `${protocol}//${host}${typedPath}`,
  };
}

const CREDENTIAL = /^([a-z]+:\/\/)[^/?#]*@/i;

function hasMaskedUser(url: string): boolean {
  const { username, password } = new URL(url);
  return (password || username) === MASK;
}

export const hasMaskedCredential = (url: string) =>
  hasMaskedUser(url) || [...url.matchAll(QUERY_SECRET)].some(([, , value]) => value === MASK);

function withQueryOf(stored: string, edited: string): string {
  const values = new Map([...stored.matchAll(QUERY_SECRET)].map(([, name = "", value]) => [name.slice(1), value]));
  return edited.replace(QUERY_SECRET, (whole, name: string, value: string) =>
    value === MASK ? name + (values.get(name.slice(1)) ?? MASK) : whole,
  );
}

/** A URL that was edited as it is shown gets its credential back, as long as that goes to the same host. */
export function withCredentialOf(stored: string | null, edited: string): string | undefined {
  if (!hasMaskedCredential(edited)) return edited;
  if (stored === null) return undefined;
  const [before, after] = [new URL(parseTarget(stored).shown), new URL(edited)];
  const parts = hasMaskedUser(edited) ? (["hostname", "username", "password"] as const) : (["hostname"] as const);
  if (parts.some((part) => before[part] !== after[part])) return undefined;
  const credential = CREDENTIAL.exec(stored)?.[0].replace(/^[a-z]+:\/\//i, "");
  const withUser = hasMaskedUser(edited) ? edited.replace(CREDENTIAL, (_, scheme) => scheme + credential) : edited;
  const whole = withQueryOf(stored, withUser);
  return hasMaskedCredential(whole) ? undefined : whole;
}

export const MASKED_CREDENTIAL = `has the masked password or key ${MASK}; type the real one`;

/** A server's address, for paths to be added to. */
export function parseBaseUrl(typed: string): string {
  const { origin, path, authorization } = parseTarget(withScheme(typed));
  if (authorization || path.includes("?")) throw badInput("must be a base URL, with no password or query");
  return `${origin}${path}`.replace(/\/+$/, "");
}
