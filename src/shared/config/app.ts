// The `app` section: how to start the user's application, and how to see inside it.
import * as z from "zod";
import * as field from "../input/fields.ts";
import { parseBoolean } from "../input/scalars.ts";
import { type HookStep, hookSteps, scalarText, variableName } from "./steps.ts";

/** The order that a probe is asked about. */
export interface Probed {
  external_id: string;
  payment_id: string;
  endpoint: string;
}

/** How many times an order has been fulfilled, and its status in the application's own words. */
export interface ProbeAnswer {
  effects: number;
  state?: string;
}

/** A shell command, a request or a list of steps; from the library also a function. */
export type Hook<Call = () => unknown> = string | HookStep[] | Call;

export type NewOrderCall = (simulatorUrl: string) => unknown;
type ProbeCall = (order: Probed) => number | ProbeAnswer | Promise<number | ProbeAnswer>;

export const HOOK_NAMES = [
  "setup",
  "seed",
  "new_order",
  "probe",
  "advance",
  "invariant",
  "break",
  "repair",
  "new_subscriber",
  "subscribe",
  "access",
] as const;

const NO_HOOK = "must be a shell command, a request such as POST /orders, or a list of steps";

const hook = <Call = () => unknown>() =>
  z
    .union([
      z.string(NO_HOOK).refine((line) => line.trim() !== "", NO_HOOK),
      ...hookSteps.options,
      z.custom<Call>((value) => typeof value === "function", NO_HOOK),
    ])
    .optional();

/** It runs in a subscriber's browser, which a function can't. */
const browserHook = () =>
  z.union([z.string(NO_HOOK).refine((line) => line.trim() !== "", NO_HOOK), ...hookSteps.options]).optional();

const yesOrNo = field.orText(parseBoolean, z.boolean()).optional();

const hostName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[\w.-]+$/, "must be a host's name alone, with no port or scheme");

const service = z.preprocess(
  (given) => (typeof given === "string" ? { host: given } : given),
  z.strictObject({
    host: hostName.refine(
      (name) => !/^[\d.]+$|(?:^|\.)localhost$/.test(name),
      "must be the service's own name, since an address or localhost is left alone",
    ),
    status: field.orText(Number, z.int().min(200).max(599)).optional(),
    json: z.unknown().optional(),
  }),
);

export type Service = z.output<typeof service>;

export const environment = z.record(variableName, scalarText);

/** What `audit` and `run` take too. */
export const accessOptions = z.strictObject({
  mode: field.mode.optional(),
  new_order: hook<NewOrderCall>(),
  probe: hook<ProbeCall>(),
  invariant: hook(),
  break: hook(),
  repair: hook(),
  settle: field.duration.optional(),
  wait: field.duration.optional(),
  effect_timeout: field.duration.optional(),
  hook_timeout: field.positiveDuration.optional(),
  allow_remote: yesOrNo,
});

export const appOptions = accessOptions
  .extend({
    start: z.string().trim().min(1).optional(),
    database: z.string().trim().min(1).optional(),
    setup: hook(),
    seed: hook(),
    advance: hook<(order: Probed) => unknown>(),
    new_subscriber: browserHook(),
    subscribe: browserHook(),
    access: browserHook(),
    intercept: yesOrNo,
    offline: yesOrNo,
    allow_hosts: z.array(hostName).optional(),
    services: z.array(service).optional(),
    ignore: z.array(z.string().trim().min(1)).optional(),
    env: environment.nullish(),
    webhook: z.string().trim().min(1),
    ready: z.string().trim().min(1).optional(),
    secret: field.secret.optional(),
    preload: yesOrNo,
    offline_orders: yesOrNo,
  })
  .superRefine((app, context) => {
    const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    if (app.break && !app.repair) refuse("break", "needs `repair` too: what is broken has to be repaired");
    if (app.repair && !app.break) refuse("repair", "goes with `break`");
    if (app.subscribe && !app.access)
      refuse("subscribe", "needs `access` too, which says whether the subscriber has access");
    for (const key of ["new_subscriber", "access"] as const)
      if (app[key] && !app.subscribe) refuse(key, "goes with `subscribe`");
    if (app.start) return;
    for (const key of ["intercept", "offline", "services"] as const)
      if (app[key]) refuse(key, "needs `start`. For an application that you start yourself, use `hookladder exec`");
    if (app.webhook.startsWith("/"))
      refuse("webhook", "without `start` there is no PORT, so give a whole URL, such as localhost:3000/webhook");
    if (!app.secret)
      refuse("secret", "is required without `start`: give the one that the running application verifies with");
  });

export type AppSettings = Partial<z.output<typeof appOptions>>;
