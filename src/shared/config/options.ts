// One schema for the library's options, the config file and the flags of `serve`.
import * as z from "zod";
import { parseCount } from "../input/amount.ts";
import * as field from "../input/fields.ts";
import { parseBoolean, parseSpeed } from "../input/scalars.ts";
import { parsedBy } from "../input/validate.ts";
import { LIMITS } from "../limits.ts";
import { parseBaseUrl } from "../target.ts";
import { formatSpan } from "../time.ts";

export const endpointSettings = z.strictObject({
  mode: field.mode.optional(),
  url: field.endpointUrl.optional(),
  secret: field.secret.optional(),
  events: field.eventTypes.optional(),
});

const endpoint = endpointSettings.extend({ enabled: field.orText(parseBoolean, z.boolean()).optional() });

const endpointList = z.array(endpoint.extend({ name: field.endpointName })).superRefine((list, context) => {
  list.forEach(({ name, mode = "test" }, index) => {
    if (list.findIndex((other) => other.name === name && (other.mode ?? "test") === mode) === index) return;
    context.addIssue({ code: "custom", path: [index, "name"], message: `"${name}" is listed twice in ${mode} mode` });
  });
});

const endpoints = z
  .union([endpointList, z.record(field.endpointName, endpoint.nullable())])
  .transform(
    (given): z.output<typeof endpointList> =>
      Array.isArray(given) ? given : Object.entries(given).map(([name, settings]) => ({ name, ...settings })),
  );

export const options = z.strictObject({
  endpoints: endpoints.optional(),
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
export type Settings = z.output<typeof options> & { spacesRetries?: boolean };
