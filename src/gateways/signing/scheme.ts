// One signature: what is signed, with what, and where it goes.

import { createHmac, hash, randomBytes } from "node:crypto";
import { parseTemplate, type Template } from "./template.ts";

export const ALGORITHMS = ["hmac-sha256", "hmac-sha512", "hmac-sha1", "sha256", "sha512", "md5", "token"] as const;
export const KEY_ENCODINGS = ["text", "base64", "hex"] as const;

export interface Scheme {
  algorithm: (typeof ALGORITHMS)[number];
  content: Template;
  encoding: "hex" | "base64";
  key: (typeof KEY_ENCODINGS)[number];
  keyPrefix: string;
  /** The headers that carry it. None when `field` does. */
  headers: readonly string[];
  field?: string;
  /** Holds `{signatures}`: an `entry` for each secret in force, with `separator` between them. */
  value: Template;
  entry: Template;
  /** Without one, only the current secret signs. */
  separator?: string;
}

/** What most schemes have, for one that is written in code to start from. */
export const HMAC_OF_BODY = {
  algorithm: "hmac-sha256",
  content: parseTemplate("{body}"),
  encoding: "hex",
  key: "text",
  keyPrefix: "",
  value: parseTemplate("{signatures}"),
  entry: parseTemplate("{signature}"),
} as const;

const HMAC_HASHES: Partial<Record<Scheme["algorithm"], string>> = {
  "hmac-sha256": "sha256",
  "hmac-sha512": "sha512",
  "hmac-sha1": "sha1",
};

export const isHmac = (algorithm: Scheme["algorithm"]) => algorithm in HMAC_HASHES;

export const withoutPrefix = ({ keyPrefix }: Scheme, secret: string) =>
  keyPrefix && secret.startsWith(keyPrefix) ? secret.slice(keyPrefix.length) : secret;

export function digestOf(scheme: Scheme, secret: string, content: string): string {
  const { algorithm, encoding } = scheme;
  if (algorithm === "token") return secret;
  const keyed = HMAC_HASHES[algorithm];
  if (!keyed) return hash(algorithm, content, encoding);
  const key = Buffer.from(withoutPrefix(scheme, secret), scheme.key === "text" ? "utf8" : scheme.key);
  return createHmac(keyed, key).update(content).digest(encoding);
}

export const newSecretFor = ({ keyPrefix, key }: Scheme) =>
  keyPrefix + randomBytes(32).toString(key === "base64" ? "base64" : "hex");

/** Node's decoders skip what they can't read, which would sign with a key that the handler doesn't have. */
const DECODABLE = {
  text: [/./s, "some text"],
  base64: [/^(?=.)(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}(?:==)?|[A-Za-z\d+/]{3}=?)?$/, "base64"],
  hex: [/^(?:[\dA-Fa-f]{2})+$/, "pairs of hex digits"],
} as const;

/** Why a secret can't sign. It never quotes the secret. */
export function secretProblemFor(scheme: Scheme, secret: string): string | undefined {
  if (scheme.algorithm === "token" && !scheme.field && !/^[!-~](?:[ -~]*[!-~])?$/.test(secret)) {
    return "is sent as a header, so it must be ASCII, with no line break and no space at either end";
  }
  const [pattern, wanted] = DECODABLE[scheme.key];
  if (pattern.test(withoutPrefix(scheme, secret))) return undefined;
  return `must be ${wanted}${scheme.keyPrefix && ` after ${scheme.keyPrefix}`}`;
}
