// What the payment APIs of Stripe, Midtrans and Xendit have in common.

import type { FastifyInstance } from "fastify";
import * as z from "zod";
import { isSameSecret } from "../shared/credentials.ts";
import { HookladderError } from "../shared/errors.ts";
import * as field from "../shared/input/fields.ts";
import { LIMITS } from "../shared/limits.ts";
import { excerpt } from "../shared/text.ts";
import type { Mode } from "../shared/vocabulary.ts";
import type { ApiHost } from "./api-host.ts";

export interface ById {
  Params: { id: string };
}

export const pageUrl = z
  .string()
  .max(LIMITS.urlLength)
  .refine((url) => URL.canParse(url) && !/^\s*(?:javascript|data|vbscript):/i.test(url), "must be a URL");

export const wholeAmount = field.orText((text) => (/^\d+(?:\.0+)?$/.test(text) ? Number(text) : text), field.amount);

/** A key is one of the prefixes and then anything, or the simulator's token if it has one. */
export function modeOfPrefixed(key: string, prefixes: Record<string, Mode>, token: string | undefined): Mode {
  const [prefix = "", mode] = Object.entries(prefixes).find(([each]) => key.startsWith(each)) ?? [];
  const rest = key.slice(prefix.length);
  if (mode && rest && (!token || isSameSecret(rest, token))) return mode;
  const wanted = `${Object.keys(prefixes).slice(0, 2).join(" or ")}, followed by ${token ? "this simulator's token" : "anything"}`;
  throw new HookladderError(401, "unauthorized", `The key must be ${wanted}.`);
}

/** The first of these ids that is a payment of this mode. */
export const firstPayment = ({ payments }: ApiHost, ids: string[], mode: Mode) =>
  ids.map((id) => payments.lookUp(id)).find((payment) => payment?.mode === mode);

/** Has every refusal written in the gateway's own shape, also that of a call which isn't simulated. */
export function answerRefusals(
  app: FastifyInstance,
  host: ApiHost,
  write: (refusal: HookladderError) => [status: number, body: object],
): void {
  app.setErrorHandler((error, _, reply) => {
    const [status, body] = write(host.refusalOf(error));
    return reply.code(status).type("application/json").send(body);
  });
  app.all("/*", ({ method, url, headers }, reply) => {
    if (!headers.authorization || url.startsWith("/control/")) return reply.callNotFound();
    const call = `${method} ${excerpt(url.split("?")[0] ?? "")}`;
    throw new HookladderError(404, "not_simulated", `Hookladder doesn't simulate ${call} of ${host.title}.`);
  });
}
