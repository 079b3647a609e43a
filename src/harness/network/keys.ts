// Applications read keys from .env files. One that isn't the run's own is swapped for it, and goes no further.

import type { IncomingHttpHeaders } from "node:http";
import type { GatewayApi } from "../../gateways/gateway.ts";
import { basicAuthorization, basicKeyOf, bearerOf } from "../../shared/credentials.ts";
import type { Mode } from "../../shared/vocabulary.ts";

export interface OwnKeys {
  keyFor(mode: Mode): string;
  /** Every secret that the application has been given, since a gateway may use one as its key. */
  secrets: ReadonlySet<string>;
}

/** Undefined for a call with no key, or with one of the run's. */
export function foreignKeyIn(headers: IncomingHttpHeaders, api: GatewayApi, { keyFor, secrets }: OwnKeys) {
  const bearer = bearerOf(headers);
  const key = bearer || basicKeyOf(headers);
  if (!key || key === keyFor("test") || key === keyFor("live") || secrets.has(key)) return undefined;
  const mode = Object.entries(api.keyPrefixes).find(([prefix]) => key.startsWith(prefix))?.[1] ?? "test";
  const own = keyFor(mode);
  return {
    key,
    isLive: mode === "live",
    /** Then the application also checks signatures with it. */
    isSigningKey: secrets.has(own),
    authorization: bearer ? `Bearer ${own}` : basicAuthorization(`${own}:`),
  };
}
