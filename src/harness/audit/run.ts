import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { maskSecret } from "../../shared/mask.ts";
import { startSimulator } from "../../simulator.ts";
import { FULFILMENT_UNCHECKED } from "../app/access.ts";
import { waitUntilListening } from "../app/reachable.ts";
import type { AuditResult, Check, CheckReport } from "./check.ts";
import { CHECKS } from "./checks/all.ts";
import { requireLocal } from "./locality.ts";
import { CheckRunner } from "./runner.ts";
import { type AuditSettings, Session } from "./session.ts";

const ASKED_TO_SKIP = "Skipped, as asked.";

function listedChecks({ only, skip }: AuditSettings): Check[] {
  const ids = CHECKS.map(({ id }) => id);
  const unknown = [...only, ...skip].find((id) => !ids.includes(id));
  if (unknown !== undefined) throw badInput(`There is no check "${unknown}"; ${spellingHint(unknown, ids)}`);
  const listed = CHECKS.filter(({ id }) => only.length === 0 || only.includes(id));
  if (listed.every(({ id }) => skip.includes(id)))
    throw badInput("Every check is skipped, so the audit would show nothing.");
  return listed;
}

export const failsStrictly = ({ verdict, detail }: CheckReport) =>
  verdict === "warn" || (verdict === "skip" && detail !== ASKED_TO_SKIP);

export async function runAudit(settings: AuditSettings): Promise<AuditResult> {
  const listed = listedChecks(settings);
  if (!settings.allowRemote) await requireLocal(settings.url);
  const sim = await startSimulator(settings.simulator);
  try {
    await waitUntilListening(settings.url, settings.waitMs);
    const runner = new CheckRunner(
      new Session(sim, { ...settings, command: maskSecret(settings.command, settings.secret) }),
    );
    const wanted = listed.filter(({ id }) => !settings.skip.includes(id));
    const reports = await runner.runChecks(wanted);
    // The genuine event is sent even when it wasn't asked for, and then speaks up only if it failed.
    const shown = reports.filter(({ id, verdict }) => verdict === "fail" || wanted.some((check) => check.id === id));
    const checks = CHECKS.flatMap((check): CheckReport[] => {
      const report = shown.find(({ id }) => id === check.id);
      if (report) return [report];
      return listed.includes(check) ? [{ id: check.id, verdict: "skip", detail: ASKED_TO_SKIP }] : [];
    });

    const counts = { pass: 0, fail: 0, warn: 0, skip: 0 };
    for (const { verdict } of checks) counts[verdict]++;
    const { whyUncounted } = runner;
    const unchecked = whyUncounted
      ? [settings.probe ? `Fulfilment was not checked. ${whyUncounted}` : FULFILMENT_UNCHECKED]
      : [];
    const isWaived = CHECKS.every(({ id, passesOnEffects }) => !passesOnEffects || settings.skip.includes(id));
    const ok = counts.fail === 0 && !(settings.strict && (checks.some(failsStrictly) || (whyUncounted && !isWaived)));
    return { ok, counts, checks, unchecked };
  } finally {
    await sim.close();
  }
}
