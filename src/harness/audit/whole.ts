// The audit of a project: the checks of its orders, those of its subscribers, or both.

import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { type RunSettings, sellsOnlySubscriptions } from "../app/settings.ts";
import { SIMULATION, unsimulatedAsNotTried } from "../report/calls.ts";
import { callsOf, type TestContext } from "../run/context.ts";
import type { CheckReport } from "../verdict/record.ts";
import { checksFor } from "./checks/all.ts";
import type { AuditResult } from "./result.ts";
import { type AuditChoices, countsOf, failsStrictly, listedChecks, runAudit } from "./run.ts";
import { checksOfSubscribers, subscriberChecksFor } from "./subscribers/all.ts";
import { SubscriberAudit } from "./subscribers/run.ts";

/** It refuses a name that is no check of this project. */
export function splitChoices(settings: RunSettings, choices: AuditChoices) {
  const [{ gateway }, { only, skip }] = [settings.simulator, choices];
  const idsOf = (checks: { id: string }[]) => checks.map(({ id }) => id);
  const [own, isAlone] = [idsOf(subscriberChecksFor(settings, gateway)), sellsOnlySubscriptions(settings)];
  const known = [...own, ...(isAlone ? [] : idsOf(checksFor(gateway)))];
  const unknown = [...only, ...skip].find((id) => !known.includes(id));
  if (unknown !== undefined) {
    const need = idsOf(checksOfSubscribers(gateway)).includes(unknown)
      ? "subscribe"
      : idsOf(checksFor(gateway)).includes(unknown) && "new_order";
    throw badInput(
      need
        ? `The check "${unknown}" needs app.${need}.`
        : `There is no check "${unknown}"; ${spellingHint(unknown, known)}`,
    );
  }
  const listed = own.filter((id) => only.length === 0 || only.includes(id));
  const wanted = listed.filter((id) => !skip.includes(id));
  const ofOrders = (ids: string[]) => ids.filter((id) => !own.includes(id));
  const orders =
    isAlone || (only.length > 0 && ofOrders(only).length === 0)
      ? undefined
      : { ...choices, only: ofOrders(only), skip: ofOrders(skip) };
  if (orders) listedChecks(gateway, orders);
  else if (wanted.length === 0) throw badInput("Every check is skipped, so the audit would show nothing.");
  return { orders, listed, wanted };
}

/** When a hook fails part-way it throws, after giving what it had found to `onCutShort`. */
export async function auditProject(
  context: TestContext,
  choices: AuditChoices,
  onCutShort: (result: AuditResult) => void,
): Promise<AuditResult> {
  const { orders, listed, wanted } = splitChoices(context.settings, choices);
  const first = orders && (await runAudit(context, orders, onCutShort));
  if (first && (listed.length === 0 || first.interrupted)) return first;
  const [all, audit] = [
    subscriberChecksFor(context.settings, context.gateway),
    new SubscriberAudit(context, choices.command),
  ];

  function result(): AuditResult {
    const own = all.flatMap(({ id }): CheckReport[] => {
      const isWaived = listed.includes(id) && !wanted.includes(id);
      return [
        audit.reports.get(id) ??
          (isWaived ? { id, verdict: "skip" as const, detail: "Skipped, as asked.", waived: true as const } : []),
      ].flat();
    });
    const [checks, calls] = [[...(first?.checks ?? []), ...own], callsOf(context)];
    const isPassed = own.every((check) => check.verdict !== "fail" && !(choices.strict && failsStrictly(check)));
    return {
      ok: (first?.ok ?? true) && isPassed,
      counts: countsOf(checks),
      checks,
      unchecked: first?.unchecked ?? [],
      not_tried: [
        ...(first?.not_tried.filter(({ needs }) => needs !== SIMULATION) ?? []),
        ...audit.notTried,
        ...unsimulatedAsNotTried(calls),
      ],
      ...calls,
    };
  }

  try {
    await context.faults.heal();
    if (wanted.length > 0) await audit.run(all, wanted);
    // Subscribers may have moved a total that orders move too.
    await context.learning?.ledger.open();
  } catch (error) {
    if (context.waiting.wasInterrupted) return { ...result(), ok: false, interrupted: true };
    if (first || audit.reports.size > 0) onCutShort({ ...result(), ok: false });
    throw error;
  }
  if (result().checks.length === 0) throw badInput(`No chosen check can be tried. ${audit.notTried[0]?.how}`);
  return result();
}
