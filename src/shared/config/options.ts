// One schema for the library's options, the config file and the flags of `serve`.

import * as z from "zod";
import { parseCount } from "../input/amount.ts";
import * as field from "../input/fields.ts";
import { ANY_GATEWAY, type GatewayFields } from "../input/gateway-fields.ts";
import { parseBoolean, parseSpeed } from "../input/scalars.ts";
import { parsedBy } from "../input/validate.ts";
import { LIMITS } from "../limits.ts";
import { parseBaseUrl } from "../target.ts";
import { formatSpan } from "../time.ts";

export const endpointSettings = (own: GatewayFields) =>
  z.strictObject({
    mode: field.mode.optional(),
    url: field.endpointUrl.optional(),
    secret: own.secret.optional(),
    events: own.eventTypes.optional(),
    api_version: own.apiVersion.optional(),
    enabled: field.orText(parseBoolean, z.boolean()).optional(),
  });

/** By name, or as a list. */
export function configuredEndpoints(own: GatewayFields) {
  const endpoint = endpointSettings(own);
  const list = z.array(endpoint.extend({ name: field.endpointName })).superRefine((all, context) => {
    all.forEach(({ name, mode = "test" }, index) => {
      if (all.findIndex((other) => other.name === name && (other.mode ?? "test") === mode) === index) return;
      context.addIssue({ code: "custom", path: [index, "name"], message: `"${name}" is listed twice in ${mode} mode` });
    });
  });
  return z
    .union([list, z.record(field.endpointName, endpoint.nullable())])
    .transform(
      (given): z.output<typeof list> =>
        Array.isArray(given) ? given : Object.entries(given).map(([name, settings]) => ({ name, ...settings })),
    )
    .optional();
}

export const options = z.strictObject({
  gateway: z.string().trim().min(1).optional(),
  gateway_options: z.record(z.string(), z.unknown()).optional(),
  endpoints: configuredEndpoints(ANY_GATEWAY),
  ladder: z.array(field.positiveDuration).max(LIMITS.ladderGaps).optional(),
  deadline: field.positiveDuration
    .refine((ms) => ms <= LIMITS.deadlineMs, `must be at most ${formatSpan(LIMITS.deadlineMs)}`)
    .optional(),
  concurrency: field.orText(parseCount, z.int().min(1).max(LIMITS.concurrency)).optional(),
  signature_time: field.choice(["wall", "simulated"]).optional(),
  ca_file: z.string().min(1).optional(),
  strict_urls: field.orText(parseBoolean, z.boolean()).optional(),
  db: z.string().min(1).optional(),
  speed: field.orText(parseSpeed, field.speed).optional(),
  start_time: field.clockStart.optional(),
  port: field.orText(parseCount, z.int().min(0).max(65_535)).optional(),
  host: z.string().trim().min(1).optional(),
  token: z
    .string()
    .regex(/^[!-~]+$/, "must be ASCII characters without spaces, since it is sent in a header")
    .optional(),
  public_url: z.string().transform(parsedBy(parseBaseUrl)).optional(),
});

export type SimulatorOptions = z.input<typeof options>;
export type Settings = z.output<typeof options>;
