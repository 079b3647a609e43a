// The `app` section: how to start the user's application, and how to see inside it.
import * as z from "zod";
import * as field from "../input/fields.ts";
import { parseBoolean } from "../input/scalars.ts";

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

export type NewOrderHook = string | ((simulatorUrl: string) => unknown);
export type ProbeHook = string | ((order: Probed) => number | ProbeAnswer | Promise<number | ProbeAnswer>);
export type ActionHook = string | (() => unknown);

/** A shell command or a request; from the library also a function. */
const hook = <T>() =>
  z
    .custom<T>(
      (value) => typeof value === "function" || (typeof value === "string" && value.trim() !== ""),
      "must be a shell command, or GET or POST with a path or URL",
    )
    .optional();

export const environment = z.record(
  z.string().regex(/^[A-Za-z_]\w*$/, "is not a variable's name"),
  z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => String(value ?? "")),
);

/** What `audit` and `run` take too. */
export const accessOptions = z.strictObject({
  mode: field.mode.optional(),
  new_order: hook<NewOrderHook>(),
  probe: hook<ProbeHook>(),
  invariant: hook<ActionHook>(),
  break: hook<ActionHook>(),
  repair: hook<ActionHook>(),
  settle: field.duration.optional(),
  wait: field.duration.optional(),
  effect_timeout: field.duration.optional(),
  hook_timeout: field.positiveDuration.optional(),
  allow_remote: field.orText(parseBoolean, z.boolean()).optional(),
});

export const appOptions = accessOptions
  .extend({
    start: z.string().trim().min(1).optional(),
    env: environment.nullish(),
    webhook: z.string().trim().min(1),
    ready: z.string().trim().min(1).optional(),
    secret: field.secret.optional(),
    preload: field.orText(parseBoolean, z.boolean()).optional(),
    offline_orders: field.orText(parseBoolean, z.boolean()).optional(),
  })
  .superRefine((app, context) => {
    const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    if (app.break && !app.repair) refuse("break", "needs `repair` too: what is broken has to be repaired");
    if (app.repair && !app.break) refuse("repair", "goes with `break`");
    if (app.start) return;
    if (app.webhook.startsWith("/"))
      refuse("webhook", "without `start` there is no PORT, so give a whole URL, such as localhost:3000/webhook");
    if (!app.secret)
      refuse("secret", "is required without `start`: give the one that the running application verifies with");
  });

export type AppSettings = Partial<z.output<typeof appOptions>>;
