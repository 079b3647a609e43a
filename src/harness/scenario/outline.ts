// What a step needs to know about the whole scenario. It is worked out once, or each step would read all the others.

import { type Bindings, realUrlOf } from "./bindings.ts";
import type { Scenario } from "./load.ts";
import { actionOf, type Step } from "./schema.ts";

export const takesAway = (step: Step) =>
  ["kill", "stop", "break", "api_fault"].includes(actionOf(step)) || step.fault?.kind === "crash";

/** Steps that leave the application, and the work that it still has, alone. */
const PLAIN = ["pay", "expect", "advance", "drain", "enable", "disable", "rotate", "fault", "resend"];

export function outlineOf({ specs, placed, repeat = 1 }: Scenario, bindings: Bindings) {
  const steps = placed.map(({ step }) => step);
  const redirected = new Set(steps.map(({ update }) => update?.url && update.endpoint));
  const counting = steps.filter(
    ({ expect, reconcile }) => (reconcile ?? expect?.effects ?? expect?.state) !== undefined,
  );
  const counted = new Set(counting.map(({ expect }) => expect?.endpoint));
  return {
    /** Those that are real handlers, or become ones. */
    realEndpoints: [...specs].filter(([name, spec]) => realUrlOf(name, spec, bindings) || redirected.has(name)),
    countsEffectsAt: (endpoint: string) => counted.has(undefined) || counted.has(endpoint),
    isPlain: repeat === 1 && steps.every((step) => PLAIN.includes(actionOf(step)) && !takesAway(step)),
    runsCommands: steps.some(({ exec }) => exec),
    /** Whether the application may rightly change its totals, as by taking goods back into stock. */
    movesTotals: steps.some(({ exec, refund, dispute }) => exec ?? refund ?? dispute),
    disturbs: steps.some((step) => takesAway(step) || step.restart || step.exec),
  };
}

export type Outline = ReturnType<typeof outlineOf>;
