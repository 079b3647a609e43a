import type { Gateway } from "../../gateways/gateway.ts";
import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { maskSecret } from "../../shared/mask.ts";
import { fulfilmentUnchecked } from "../app/settings.ts";
import type { Rig } from "../rig.ts";
import type { AuditResult, Check, CheckReport } from "./check.ts";
import { checksFor } from "./checks/all.ts";
import { CheckRunner } from "./runner.ts";
import { Session } from "./session.ts";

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

export const failsStrictly = ({ verdict, waived }: CheckReport) =>
  verdict === "warn" || (verdict === "skip" && !waived);

export async function runAudit(rig: Rig, choices: AuditChoices): Promise<AuditResult> {
  const { home, gateway } = rig;
  if (!home) throw new Error("An audit needs a handler.");
  const all = checksFor(gateway);
  const listed = listedChecks(gateway, choices);
  rig.handlers.clear();
  rig.handlers.set(home.name, home);
  const runner = new CheckRunner(new Session(rig, home, maskSecret(choices.command, home.secret)), all[0]);
  const wanted = listed.filter(({ id }) => !choices.skip.includes(id));
  const reports = await runner.runChecks(wanted.filter(({ id }) => id !== all[0].id));
  // The genuine event is sent even when it wasn't asked for, and then speaks up only if it failed.
  const shown = reports.filter(({ id, verdict }) => verdict === "fail" || wanted.some((check) => check.id === id));
  const checks = all.flatMap((check): CheckReport[] => {
    const report = shown.find(({ id }) => id === check.id);
    if (report) return [report];
    return listed.some(({ id }) => id === check.id)
      ? [{ id: check.id, verdict: "skip", detail: "Skipped, as asked.", waived: true }]
      : [];
  });

  const counts = { pass: 0, fail: 0, warn: 0, skip: 0, "n/a": 0 };
  for (const { verdict } of checks) counts[verdict]++;
  const { whyUncounted } = runner;
  const unchecked = whyUncounted
    ? [rig.effects ? `Fulfilment was not checked. ${whyUncounted}` : fulfilmentUnchecked(rig.settings)]
    : [];
  const isWaived = all.every(
    ({ id, passesOnEffects, notApplicable }) => !passesOnEffects || notApplicable || choices.skip.includes(id),
  );
  const ok = counts.fail === 0 && !(choices.strict && (checks.some(failsStrictly) || (whyUncounted && !isWaived)));
  const result = { ok, counts, checks, unchecked, not_tried: runner.notTried(wanted) };
  return rig.waiting.wasInterrupted ? { ...result, ok: false, interrupted: true } : result;
}
