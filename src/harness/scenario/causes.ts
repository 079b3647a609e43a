// Which of the audit's checks does what a scenario does. If that check has failed in the same way, it names the cause.

import type { Parts } from "../run/context.ts";
import { type Harm, isAlike } from "../verdict/harm.ts";
import type { Scenario } from "./load.ts";
import { actionOf, type Step } from "./schema.ts";

const does =
  (...actions: string[]) =>
  (step: Step) =>
    actions.includes(actionOf(step)) || actions.includes(step.fault?.kind ?? "");

const TRIED_BY: [isIn: (step: Step) => unknown, checks: string[]][] = [
  [does("duplicate", "lost_ack", "resend"), ["duplicate"]],
  [does("duplicate"), ["concurrent-duplicate"]],
  [({ resend, pay }) => resend?.new_id || pay?.order, ["second-event"]],
  [({ pay, wait }) => wait === false || (pay?.count ?? 1) > 1, ["parallel-orders"]],
  [does("rotate"), ["rotation"]],
  [({ pay, settle }) => (pay?.outcome ?? settle?.outcome ?? "succeeded") !== "succeeded", ["not-paid", "event-order"]],
  [does("break"), ["dependency-down"]],
  [does("api_fault"), ["provider-down"]],
  [does("crash", "kill"), ["crash-after-ack", "crash-mid-request"]],
  [does("crash", "kill", "stop", "restart"), ["duplicate-after-restart"]],
  [does("refund"), ["paid-after-refund"]],
  [does("return"), ["return-unpaid", "return-race"]],
];

export function causeOf({ known }: Parts<"known">, { placed }: Scenario, harm: Harm | undefined): string | undefined {
  const alike = TRIED_BY.flatMap(([isIn, checks]) => (placed.some(({ step }) => isIn(step)) ? checks : []));
  const ofSubscribers = [...known.failed].filter(
    ([, each]) => each === harm && placed.some(({ step }) => step.subscriber),
  );
  return alike.find((id) => isAlike(known.failed.get(id), harm)) ?? ofSubscribers[0]?.[0];
}
