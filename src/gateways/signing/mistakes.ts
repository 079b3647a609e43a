// Single things that go wrong with a secret. The audit tries them on a handler, and `verify` on a captured request.

import { KEY_ENCODINGS } from "./scheme.ts";
import type { Signer } from "./signer.ts";

export type SecretMistake = "secret_whitespace" | "secret_prefix" | "key_encoding";

/** Another key that somebody may have used, and how it differs from the secret as it was given. */
export interface OtherKey {
  cause: SecretMistake;
  secret: string;
  signer: Signer;
  /** Goes on from "It works with the secret". */
  how: string;
  /** The fault is in the secret that was given, and not in the other side's. */
  isOurs?: boolean;
}

const PREFIX = /^[a-z]+_/;
const USUAL_PREFIX = "whsec_";
const STRAYS = /[\s"'\u200b]/;
const STRAY_NAMES: Record<string, string> = {
  "\n": "a newline",
  "\r": "a carriage return",
  " ": "a space",
  "\t": "a tab",
  '"': "quotes",
  "'": "quotes",
};

const namesOf = (characters: string) =>
  [...new Set([...characters].map((each) => STRAY_NAMES[each] ?? "an invisible character"))].join(" and ");

export function otherKeys(signer: Signer, secret: string): OtherKey[] {
  const characters = [...secret];
  const isKept = (each: string) => !STRAYS.test(each);
  const trimmed = characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join("");
  const prefix = PREFIX.exec(secret)?.[0] ?? "";
  const strayed = (other: string, how: string, isOurs = false): OtherKey => ({
    cause: "secret_whitespace",
    secret: other,
    signer,
    how,
    isOurs,
  });
  const respelt: OtherKey[] = [
    strayed(trimmed, `without ${namesOf(secret.replace(trimmed, ""))}`, true),
    ...["\n", "\r", "\r\n", " "].map((end) => strayed(trimmed + end, `with ${namesOf(end)} at its end`)),
    strayed(` ${trimmed}`, "with a space in front"),
    ...['"', "'"].map((quote) => strayed(quote + trimmed + quote, "with quotes round it")),
    prefix
      ? { cause: "secret_prefix", secret: secret.slice(prefix.length), signer, how: "with its prefix cut off" }
      : {
          cause: "secret_prefix",
          secret: USUAL_PREFIX + secret,
          signer,
          how: `with ${USUAL_PREFIX} in front`,
          isOurs: true,
        },
  ];
  const decoded = KEY_ENCODINGS.filter(
    (key) => key !== signer.traits.key && signer.traits.formula?.startsWith("HMAC"),
  ).flatMap((key) =>
    [...new Set([prefix, ""])].map(
      (keyPrefix): OtherKey => ({
        cause: "key_encoding",
        secret,
        signer: signer.varied(({ scheme }) => ({ scheme: { ...scheme, key, keyPrefix } })),
        how: `${key === "text" ? "taken as text" : `decoded from ${key}`}${keyPrefix && ", after its prefix"}`,
      }),
    ),
  );
  return [...respelt.filter((other) => other.secret !== secret), ...decoded].filter(
    (other) => !other.signer.secretProblem(other.secret),
  );
}
