import { FULFILMENT_UNCHECKED } from "../application/application.ts";
import { waitUntilListening } from "../application/reachable.ts";
import { badInput } from "../errors.ts";
import { spellingHint } from "../input/spelling.ts";
import { startSimulator } from "../simulator.ts";
import { MASK } from "../transport/target.ts";
import type { AuditResult, Check, CheckReport } from "./check.ts";
import { CHECKS } from "./checks/all.ts";
import { Conductor } from "./conduct.ts";
import { demandLocal } from "./locality.ts";
import { type AuditSettings, Session } from "./session.ts";

export const ASKED_TO_SKIP = "Skipped, as asked.";

/** Shorter ones would match ordinary words. */
const SHORTEST_MASKED_SECRET = 8;

function listedChecks({ only, skip }: AuditSettings): Check[] {
  const ids = CHECKS.map(({ id }) => id);
  const unknown = [...only, ...skip].find((id) => !ids.includes(id));
  if (unknown !== undefined) throw badInput(`There is no check "${unknown}"; ${spellingHint(unknown, ids)}`);
  const listed = CHECKS.filter(({ id }) => only.length === 0 || only.includes(id));
  if (listed.every(({ id }) => skip.includes(id)))
    throw badInput("Every check is skipped, so the audit would show nothing.");
  return listed;
}

/** A handler's error page, or a command, may quote the secret. */
function withoutSecret(reports: CheckReport[], secret: string): CheckReport[] {
  if (secret.length < SHORTEST_MASKED_SECRET) return reports;
  return reports.map((report) => ({
    ...report,
    ...(report.findings && {
      findings: report.findings.map((finding) => ({ ...finding, answer: finding.answer.replaceAll(secret, MASK) })),
    }),
    ...(report.repeat && { repeat: report.repeat.replaceAll(secret, MASK) }),
  }));
}

export const failsStrictly = ({ verdict, detail }: CheckReport) =>
  verdict === "warn" || (verdict === "skip" && detail !== ASKED_TO_SKIP);

export async function runAudit(settings: AuditSettings): Promise<AuditResult> {
  const listed = listedChecks(settings);
  if (!settings.allowRemote) await demandLocal(settings.url);
  const sim = await startSimulator(settings.simulator);
  try {
    await waitUntilListening(settings.url, settings.waitMs);
    const conductor = new Conductor(new Session(sim, settings));
    const wanted = listed.filter(({ id }) => !settings.skip.includes(id));
    const reports = await conductor.conduct(wanted);
    // The genuine event is sent even when it wasn't asked for, and then speaks up only if it failed.
    const shown = reports.filter(({ id, verdict }) => verdict === "fail" || wanted.some((check) => check.id === id));
    const checks = CHECKS.flatMap((check): CheckReport[] => {
      const report = shown.find(({ id }) => id === check.id);
      return report
        ? [report]
        : listed.includes(check)
          ? [{ id: check.id, verdict: "skip", detail: ASKED_TO_SKIP }]
          : [];
    });

    const counts = { pass: 0, fail: 0, warn: 0, skip: 0 };
    for (const { verdict } of checks) counts[verdict]++;
    const unchecked = conductor.countedEffects
      ? []
      : [
          settings.probe
            ? "Fulfilment was not checked beyond the genuine event; see above for why."
            : FULFILMENT_UNCHECKED,
        ];
    const ok = counts.fail === 0 && !(settings.strict && checks.some(failsStrictly));
    return { ok, counts, checks: withoutSecret(checks, settings.secret), unchecked };
  } finally {
    await sim.close();
  }
}
