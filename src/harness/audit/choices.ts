// Which checks `--only` and `--skip` leave.

import type { Gateway } from "../../gateways/gateway.ts";
import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { type RunSettings, sellsOnlySubscriptions } from "../app/settings.ts";
import { SKIPPED_AS_ASKED } from "../report/calls.ts";
import type { CheckReport } from "../verdict/record.ts";
import type { Check } from "./check.ts";
import { checksFor } from "./checks/all.ts";
import { checksOfSubscribers, subscriberChecksFor } from "./subscribers/all.ts";

export interface AuditChoices {
  only: string[];
  skip: string[];
  strict: boolean;
  /** The words that repeat this audit, for `--only` to follow. */
  command: string;
}

export interface AuditPlan extends AuditChoices {
  /** Undefined when no check of orders is chosen. */
  ofOrders: AuditChoices | undefined;
  /** With those that are skipped. */
  ofSubscribers: string[];
}

const idsOf = (checks: { id: string }[]) => checks.map(({ id }) => id);
const allSkipped = () => badInput("Every check is skipped, so the audit would show nothing.");

export const skippedAsAsked = (id: string): CheckReport => ({
  id,
  verdict: "skip",
  detail: SKIPPED_AS_ASKED,
  waived: true,
});

export const listedChecks = (gateway: Gateway, { only }: AuditChoices): Check[] =>
  checksFor(gateway).filter(({ id }) => only.length === 0 || only.includes(id));

function requireSomeCheck(gateway: Gateway, choices: AuditChoices): void {
  const left = listedChecks(gateway, choices).filter(({ id }) => !choices.skip.includes(id));
  if (left.length === 0) throw allSkipped();
  if (left.every(({ notApplicable }) => notApplicable))
    throw badInput(`None of these checks means anything for ${gateway.title}. ${left[0]?.notApplicable}`);
}

function requireKnown({ simulator: { gateway }, projectFolder }: RunSettings, given: string[], known: string[]): void {
  const unknown = given.find((id) => !known.includes(id));
  if (unknown === undefined) return;
  const need =
    projectFolder !== undefined && idsOf(checksOfSubscribers(gateway)).includes(unknown)
      ? "subscribe"
      : idsOf(checksFor(gateway)).includes(unknown) && "new_order";
  throw badInput(
    need
      ? `The check "${unknown}" needs app.${need}.`
      : `There is no check "${unknown}"; ${spellingHint(unknown, known)}`,
  );
}

/** It refuses a name that is no check of this application, and a choice that leaves none. */
export function planAudit(settings: RunSettings, choices: AuditChoices): AuditPlan {
  const [{ gateway }, { only, skip }] = [settings.simulator, choices];
  const [own, isAlone] = [idsOf(subscriberChecksFor(settings, gateway)), sellsOnlySubscriptions(settings)];
  requireKnown(settings, [...only, ...skip], [...own, ...(isAlone ? [] : idsOf(checksFor(gateway)))]);
  const ofSubscribers = own.filter((id) => only.length === 0 || only.includes(id));
  const others = (ids: string[]) => ids.filter((id) => !own.includes(id));
  const hasOrders = !isAlone && (only.length === 0 || others(only).length > 0);
  const ofOrders = hasOrders ? { ...choices, only: others(only), skip: others(skip) } : undefined;
  if (ofOrders) requireSomeCheck(gateway, ofOrders);
  else if (ofSubscribers.every((id) => skip.includes(id))) throw allSkipped();
  return { ...choices, ofOrders, ofSubscribers };
}
