import type { Gateway } from "../../gateways/gateway.ts";
import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { maskSecret } from "../../shared/mask.ts";
import { fulfilmentUnchecked, hasProbe } from "../app/settings.ts";
import { unsimulatedAsNotTried } from "../report/calls.ts";
import { callsOf, type TestContext } from "../run/context.ts";
import type { CheckReport } from "../verdict/record.ts";
import type { Check } from "./check.ts";
import { checksFor } from "./checks/all.ts";
import type { AuditResult } from "./result.ts";
import { CheckRunner } from "./runner.ts";
import { Session } from "./session.ts";
import { verdictsOf } from "./verdicts.ts";

export interface AuditChoices {
  only: string[];
  skip: string[];
  strict: boolean;
  /** The words that repeat this audit, for `--only` to follow. */
  command: string;
}

export function listedChecks(gateway: Gateway, { only, skip }: AuditChoices): Check[] {
  const all = checksFor(gateway);
  const ids = all.map(({ id }) => id);
  const unknown = [...only, ...skip].find((id) => !ids.includes(id));
  if (unknown !== undefined) throw badInput(`There is no check "${unknown}"; ${spellingHint(unknown, ids)}`);
  const listed = all.filter(({ id }) => only.length === 0 || only.includes(id));
  if (listed.every(({ id }) => skip.includes(id)))
    throw badInput("Every check is skipped, so the audit would show nothing.");
  if (listed.every(({ id, notApplicable }) => notApplicable || skip.includes(id)))
    throw badInput(
      `None of these checks means anything for ${gateway.title}. ${listed.find(({ notApplicable }) => notApplicable)?.notApplicable}`,
    );
  return listed;
}

export function countsOf(checks: CheckReport[]): AuditResult["counts"] {
  const counts = { pass: 0, fail: 0, warn: 0, skip: 0, "n/a": 0 };
  for (const { verdict } of checks) counts[verdict]++;
  return counts;
}

export const failsStrictly = ({ verdict, waived }: CheckReport) =>
  verdict === "warn" || (verdict === "skip" && !waived);

/** When a hook fails part-way it throws, after giving what it had found to `onCutShort`. */
export async function runAudit(
  context: TestContext,
  choices: AuditChoices,
  onCutShort?: (result: AuditResult) => void,
): Promise<AuditResult> {
  const [{ gateway }, { home }] = [context, context.handlers];
  if (!home) throw new Error("An audit needs a handler.");
  const listed = listedChecks(gateway, choices)
    .filter(({ isWanted }) => choices.only.length > 0 || (isWanted?.(context.settings) ?? true))
    .map(({ id }) => id);
  const wanted = listed.filter((id) => !choices.skip.includes(id));
  context.handlers.clear();
  context.handlers.set(home.name, home);
  const session = new Session(context, home, maskSecret(choices.command, home.secret));
  const runner = new CheckRunner(session);
  await runner.runChecks(wanted);
  const { reports, not_tried } = verdictsOf(session, runner, wanted);
  const all = checksFor(gateway);
  const checks = all.flatMap(({ id }): CheckReport[] => {
    const report = reports.find((each) => each.id === id);
    // The genuine event is sent even when it wasn't asked for, and then speaks up only if it failed.
    if (report && (wanted.includes(id) || report.verdict === "fail")) return [report];
    return listed.includes(id) && !wanted.includes(id)
      ? [{ id, verdict: "skip", detail: "Skipped, as asked.", waived: true }]
      : [];
  });
  if (checks.length === 0) throw badInput(`No chosen check can be tried. ${not_tried[0]?.how}`);

  const counts = countsOf(checks);
  const { uncounted, runs } = runner;
  const hasCounted = [...runs.values()].some(({ orders }) => orders.some(({ isBelieved }) => isBelieved));
  const unchecked = hasProbe(context.settings)
    ? uncounted
      ? [`Fulfilment was not checked${hasCounted ? " in every check" : ""}. ${uncounted}`]
      : []
    : [fulfilmentUnchecked(context.settings)];
  const isWaived = all.every(
    ({ id, passesOnEffects, isOptional, notApplicable }) =>
      !passesOnEffects || isOptional || notApplicable || choices.skip.includes(id),
  );
  const ok =
    counts.fail === 0 && !(choices.strict && (checks.some(failsStrictly) || (unchecked.length > 0 && !isWaived)));
  const calls = callsOf(context);
  const result = {
    ok,
    counts,
    checks,
    unchecked,
    not_tried: [...not_tried, ...unsimulatedAsNotTried(calls)],
    ...calls,
  };
  if (runner.error) {
    onCutShort?.({ ...result, ok: false });
    throw runner.error;
  }
  return context.waiting.wasInterrupted ? { ...result, ok: false, interrupted: true } : result;
}
