import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { maskSecret } from "../../shared/mask.ts";
import { startSimulator } from "../../simulator.ts";
import { FULFILMENT_UNCHECKED } from "../app/access.ts";
import { waitUntilListening } from "../app/reachable.ts";
import type { AuditResult, Check, CheckReport } from "./check.ts";
import { checksFor } from "./checks/all.ts";
import { requireLocal } from "./locality.ts";
import { CheckRunner } from "./runner.ts";
import { type AuditSettings, Session } from "./session.ts";

function listedChecks(all: Check[], { only, skip, simulator }: AuditSettings): Check[] {
  const ids = all.map(({ id }) => id);
  const unknown = [...only, ...skip].find((id) => !ids.includes(id));
  if (unknown !== undefined) throw badInput(`There is no check "${unknown}"; ${spellingHint(unknown, ids)}`);
  const listed = all.filter(({ id }) => only.length === 0 || only.includes(id));
  if (listed.every(({ id }) => skip.includes(id)))
    throw badInput("Every check is skipped, so the audit would show nothing.");
  if (listed.every(({ id, notApplicable }) => notApplicable || skip.includes(id)))
    throw badInput(
      `None of these checks means anything for ${simulator.gateway.title}. ${listed.find(({ notApplicable }) => notApplicable)?.notApplicable}`,
    );
  return listed;
}

export const failsStrictly = ({ verdict, waived }: CheckReport) =>
  verdict === "warn" || (verdict === "skip" && !waived);

export async function runAudit(settings: AuditSettings): Promise<AuditResult> {
  const all = checksFor(settings.simulator.gateway);
  const listed = listedChecks(all, settings);
  if (!settings.allowRemote) await requireLocal(settings.url);
  const sim = await startSimulator(settings.simulator);
  try {
    await waitUntilListening(settings.url, settings.waitMs);
    const runner = new CheckRunner(
      new Session(sim, { ...settings, command: maskSecret(settings.command, settings.secret) }),
      all[0],
    );
    const wanted = listed.filter(({ id }) => !settings.skip.includes(id));
    const reports = await runner.runChecks(wanted);
    // The genuine event is sent even when it wasn't asked for, and then speaks up only if it failed.
    const shown = reports.filter(({ id, verdict }) => verdict === "fail" || wanted.some((check) => check.id === id));
    const checks = all.flatMap((check): CheckReport[] => {
      const report = shown.find(({ id }) => id === check.id);
      if (report) return [report];
      return listed.includes(check)
        ? [{ id: check.id, verdict: "skip", detail: "Skipped, as asked.", waived: true }]
        : [];
    });

    const counts = { pass: 0, fail: 0, warn: 0, skip: 0, "n/a": 0 };
    for (const { verdict } of checks) counts[verdict]++;
    const { whyUncounted } = runner;
    const unchecked = whyUncounted
      ? [settings.probe ? `Fulfilment was not checked. ${whyUncounted}` : FULFILMENT_UNCHECKED]
      : [];
    const isWaived = all.every(
      ({ id, passesOnEffects, notApplicable }) => !passesOnEffects || notApplicable || settings.skip.includes(id),
    );
    const ok = counts.fail === 0 && !(settings.strict && (checks.some(failsStrictly) || (whyUncounted && !isWaived)));
    return { ok, counts, checks, unchecked };
  } finally {
    await sim.close();
  }
}
