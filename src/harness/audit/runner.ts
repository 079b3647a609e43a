import { cannotRun } from "../../shared/errors.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import type { Check, CheckReport, NotTried } from "./check.ts";
import { countEffects, countOrders, uncounted } from "./counting.ts";
import { diagnose } from "./diagnose.ts";
import { type Effects, judge, violationsIn } from "./judge.ts";
import type { Session } from "./session.ts";
import { HandlerDown, Trial } from "./trial.ts";

const REFUSES_ALL = "The genuine event was refused, and a handler that refuses everything proves nothing here.";

/** Time for a handler to trip over junk just after it has answered. */
const AFTERMATH_MS = 150;

/** Runs checks in order against one handler, and judges them once their effects have been counted. */
export class CheckRunner {
  readonly #session: Session;
  readonly #genuine: Check;
  readonly #trials = new Map<Check, Trial>();
  /** Why nothing more is sent. */
  #halted: string | undefined;
  #effects: { all: Effects; genuine?: Effects };

  constructor(session: Session, genuine: Check) {
    this.#genuine = genuine;
    this.#session = session;
    this.#effects = { all: uncounted(session.rig, "no_probe") };
  }

  get whyUncounted(): string | undefined {
    return "unseen" in this.#effects.all ? this.#effects.all.unseen : undefined;
  }

  /** The genuine event always goes first, since all else rests on it. Its report is the first. */
  async runChecks(chosen: Check[]): Promise<CheckReport[]> {
    const genuine = this.#genuine;
    const checks = chosen.filter((check) => check !== genuine);
    await this.#session.rig.warmUp(this.#session.handler);
    const answer = (await this.#unlessItFalls(() => this.#run(genuine)))?.exchanges[0]?.answer;
    const cause = answer && !answer.acknowledged ? await diagnose(this.#session, answer) : undefined;
    if (cause) this.#halt(REFUSES_ALL);
    if (!this.#halted) await this.#unlessItFalls(() => this.#runAll(checks));
    return this.#judge([genuine, ...checks]).map((report) =>
      report.id === genuine.id ? this.#explainGenuine(report, cause) : report,
    );
  }

  async #runAll(checks: Check[]): Promise<void> {
    const session = this.#session;
    const inPhase = (phase: Check["phase"]) => checks.filter((check) => check.phase === phase);
    for (const check of inPhase(undefined)) await this.#run(check);

    for (const check of inPhase("junk")) await this.#run(check);
    await session.rig.waiting.sleep(AFTERMATH_MS);
    if (await session.rig.whyGone(session.handler)) throw new HandlerDown();

    this.#effects = await countEffects(session.rig, [...this.#trials.values()]);
    const { all } = this.#effects;
    if (!("counts" in all)) return;
    for (const check of inPhase("outage")) {
      const trial = await this.#run(check);
      if (!trial || !session.rig.effects) continue;
      for (const [order, count] of (await countOrders(session.rig.effects, [trial])).counts)
        all.counts.set(order, count);
    }
  }

  #lacking({ needs = [] }: Check): string[] {
    const { rig } = this.#session;
    return needs
      .filter((need) => !rig.settings.app[need])
      .map((need) => (need === "break" ? `${rig.named(need)} and ${rig.named("repair")}` : rig.named(need)));
  }

  notTried(checks: Check[]): NotTried[] {
    return checks.flatMap((check) => {
      const needs = check.needs?.filter((need) => !this.#session.rig.settings.app[need]) ?? [];
      return needs.length > 0 && !check.notApplicable
        ? [{ id: check.id, needs: needs.join(", "), how: `Add ${this.#lacking(check).join(", and ")}.` }]
        : [];
    });
  }

  async #run(check: Check): Promise<Trial | undefined> {
    if (check.notApplicable || this.#lacking(check).length > 0) return undefined;
    const trial = new Trial(this.#session);
    this.#trials.set(check, trial);
    this.#session.rig.settings.onProgress?.(`Audit: ${check.id}`);
    const startedAt = stopwatchMs();
    await check.run(trial).catch((error) => {
      if (this.#session.rig.waiting.wasInterrupted) this.#trials.delete(check);
      throw error;
    });
    trial.durationMs = Math.round(stopwatchMs() - startedAt);
    return trial;
  }

  /** A handler that has fallen fails whatever comes next, a user's command included. The blame is its last request's. */
  async #unlessItFalls<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      const { rig, handler } = this.#session;
      if (rig.waiting.wasInterrupted) return void this.#halt("The run was interrupted.");
      if (!(error instanceof HandlerDown) && !(await rig.whyGone(handler))) throw error;
      for (const [check, trial] of [...this.#trials].reverse()) {
        trial.fatal = trial.exchanges.findLast(({ answer }) => answer.error?.code !== "connection_refused");
        if (trial.fatal) return void this.#halt(`The handler went down during ${check.id}.`);
        this.#trials.delete(check);
      }
      throw cannotRun(
        "handler_unreachable",
        "The handler stopped listening after the audit's first request, a real paid event.",
      );
    }
  }

  #halt(why: string): void {
    this.#halted = why;
    if (this.#session.rig.effects && !this.#effects.genuine) this.#effects = { all: { cause: "halted", unseen: why } };
  }

  #judge(checks: Check[]): CheckReport[] {
    const effectsFor = (check: Check) => (check === this.#genuine && this.#effects.genuine) || this.#effects.all;
    const hasFailed = ([check, trial]: [Check, Trial]) =>
      violationsIn(trial, effectsFor(check)).some(({ verdict }) => verdict === "fail");
    const failed = new Set([...this.#trials].filter(hasFailed).map(([{ id }]) => id));
    return checks.map((check) => {
      if (check.notApplicable) return { id: check.id, verdict: "n/a", detail: check.notApplicable };
      const trial = this.#trials.get(check);
      if (trial) return { ...judge(check, trial, effectsFor(check), failed), duration_ms: trial.durationMs };
      const lacking = this.#lacking(check);
      const detail =
        lacking.length > 0
          ? `To turn it on, add ${lacking.join(", and ")}.`
          : (this.#halted ?? this.whyUncounted ?? "");
      return { id: check.id, verdict: "skip", detail };
    });
  }

  #explainGenuine(report: CheckReport, cause: string | undefined): CheckReport {
    if (cause)
      return {
        ...report,
        detail: `${report.detail} ${cause}`,
        consequence: "No payment reaches your application.",
        fix: cause,
      };
    const { all, genuine } = this.#effects;
    if ("cause" in all && all.cause === "own_orders_only")
      return { id: report.id, verdict: "skip", detail: `It answered 2xx. ${all.unseen}` };
    const order = this.#trials.get(this.#genuine)?.effectRules[0]?.order;
    const didNothing = order && genuine && "counts" in genuine && genuine.counts.get(order) === 0;
    const hint = "If it answers 2xx to a bad signature, check the secret.";
    return didNothing ? { ...report, detail: `${report.detail} ${hint}` } : report;
  }
}
