import * as z from "zod";
import { loadGateway } from "../../gateways/list.ts";
import { options as simulatorOptions } from "../../shared/config/options.ts";
import * as field from "../../shared/input/fields.ts";
import { gatewayFields } from "../../shared/input/gateway-fields.ts";
import { validate } from "../../shared/input/validate.ts";
import type { NewOrder } from "../app/orders.ts";
import { DEFAULT_QUIET_MS, type Probe } from "../app/probe.ts";
import type { AuditResult } from "./check.ts";
import { repeatCommand } from "./repeat.ts";
import { runAudit } from "./run.ts";
import { type Action, outageOf } from "./session.ts";

const runnable = <T>() =>
  z
    .custom<T>(
      (value) => typeof value === "function" || (typeof value === "string" && value.trim() !== ""),
      "must be a shell command or a function",
    )
    .optional();

const auditOptions = simulatorOptions
  .pick({ gateway: true, port: true, host: true, token: true, public_url: true, deadline: true, ca_file: true })
  .extend({
    url: field.endpointUrl,
    secret: field.secret,
    new_order: runnable<NewOrder>(),
    probe: runnable<Probe>(),
    break: runnable<Action>(),
    repair: runnable<Action>(),
    settle: field.duration.optional(),
    wait: field.duration.optional(),
    only: z.array(z.string()).optional(),
    skip: z.array(z.string()).optional(),
    strict: z.boolean().optional(),
    allow_remote: z.boolean().optional(),
  });

export type AuditOptions = z.input<typeof auditOptions>;

/** Audits a webhook handler. It resolves whatever the verdicts are, and rejects when the audit can't run. */
export async function audit(options: AuditOptions): Promise<AuditResult> {
  const {
    url,
    secret,
    new_order,
    probe,
    break: breaks,
    repair,
    settle,
    wait,
    only,
    skip,
    strict,
    allow_remote,
    gateway: gatewayName,
    ...simulator
  } = validate(auditOptions, options);
  const gateway = await loadGateway(gatewayName);
  validate(z.object({ secret: gatewayFields(gateway).secret }), { secret });
  return runAudit({
    url,
    secret,
    simulator: { ...simulator, gateway },
    probe,
    newOrder: new_order,
    outage: outageOf(breaks, repair),
    quietMs: settle ?? DEFAULT_QUIET_MS,
    waitMs: wait ?? 0,
    only: only ?? [],
    skip: skip ?? [],
    strict: strict ?? false,
    allowRemote: allow_remote ?? false,
    command: repeatCommand(url, {
      gateway: gatewayName,
      "new-order": new_order,
      probe,
      break: breaks,
      repair,
      settle: options.settle,
      port: simulator.port?.toString(),
      "allow-remote": allow_remote,
    }),
  });
}
