// Who may call the API, and how often.

import type { FastifyReply, FastifyRequest } from "fastify";
import { bearerOf, isSameSecret } from "../../../shared/credentials.ts";
import { HookladderError } from "../../../shared/errors.ts";
import { MINUTE_MS, SECOND_MS } from "../../../shared/time.ts";
import type { Mode } from "../../../shared/vocabulary.ts";
import type { ApiHost } from "../../api-host.ts";
import type { KaseraAccount } from "../options.ts";

const LIMITED = {
  rate_limit: { windowMs: MINUTE_MS, what: "calls a minute with this key" },
  read_limit: { windowMs: SECOND_MS, what: "reads a second of this transaction" },
  failed_auth_limit: { windowMs: MINUTE_MS, what: "wrong keys a minute from this address" },
};

type Limit = keyof typeof LIMITED;
type Windows = Map<string, { endsAt: number; calls: number }>;

/** By the account's state, so that the counts start again when that changes. */
const counts = new WeakMap<KaseraAccount, Partial<Record<Limit, Windows>>>();

export const accountOf = (host: ApiHost) => host.account() as KaseraAccount;

export const modeOf = ({ headers }: FastifyRequest): Mode =>
  bearerOf(headers).startsWith("kp_live_") ? "live" : "test";

/** A window opens with the first call of `subject`, and lasts on the simulated clock. The window's kind is ours. */
export function countCall(host: ApiHost, limit: Limit, subject: string, reply: FastifyReply): void {
  const [account, now] = [accountOf(host), host.now()];
  const most = account[limit];
  if (!most) return;
  const windows: Windows = counts.get(account)?.[limit] ?? new Map();
  counts.set(account, { ...counts.get(account), [limit]: windows });
  // They end in the order in which they were opened.
  for (const [each, { endsAt }] of windows) {
    if (endsAt > now) break;
    windows.delete(each);
  }
  const window = windows.get(subject) ?? { endsAt: now + LIMITED[limit].windowMs, calls: 0 };
  windows.set(subject, window);
  if (++window.calls <= most) return;
  reply.header("Retry-After", Math.ceil((window.endsAt - now) / SECOND_MS));
  throw new HookladderError(429, "rate_limited", `The limit of ${LIMITED[limit].what} is ${most}.`);
}

function whyUnauthorized(key: string, host: ApiHost): string | undefined {
  const { token } = host;
  const rest = /^kp_(?:test|live)_(.+)$/.exec(key)?.[1];
  if (!rest || (token && !isSameSecret(rest, token)))
    return `The bearer key must be kp_test_ or kp_live_, followed by ${token ? "this simulator's token" : "anything"}.`;
  return accountOf(host).revoked_keys.includes(key) ? "This key has been revoked." : undefined;
}

export function admitCall(host: ApiHost, request: FastifyRequest, reply: FastifyReply): void {
  const key = bearerOf(request.headers);
  const cause = whyUnauthorized(key, host);
  if (cause) {
    countCall(host, "failed_auth_limit", request.ip, reply);
    throw new HookladderError(401, "unauthorized", cause);
  }
  countCall(host, "rate_limit", key, reply);
}
