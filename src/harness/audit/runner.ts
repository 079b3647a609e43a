import { cannotRun, codeOf, interruption } from "../../shared/errors.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { imbalance } from "../app/invariant.ts";
import { describeAnswer } from "../app/page.ts";
import type { Check } from "./check.ts";
import { genuine } from "./checks/accepting.ts";
import { checksFor } from "./checks/all.ts";
import { blameStuckQueue, countOrders } from "./counting.ts";
import { judge, violationsIn } from "./judge.ts";
import type { Need } from "./needs.ts";
import { notTried } from "./needs.ts";
import { openAudit } from "./opening.ts";
import type { CheckReport, NotTried } from "./result.ts";
import type { Session } from "./session.ts";
import type { Severity } from "./trial.ts";
import { HandlerLost, Trial } from "./trial.ts";

/** Time for a handler to trip over junk just after it has answered. */
const AFTERMATH_MS = 150;

/** Runs checks in order against one handler, and judges them once their effects have been counted. */
export class CheckRunner {
  /** Why counts can't be used, if so. */
  uncounted: string | undefined;
  /** What kept the audit from going on, after the genuine event had been judged. */
  error: unknown;
  #hasOpened = false;
  readonly #session: Session;
  readonly #trials = new Map<string, Trial>();
  /** Why nothing more is sent. */
  #halted: string | undefined;
  #genuineCause: string | undefined;
  #booksAreOff = false;

  constructor(session: Session) {
    this.#session = session;
  }

  get hasCounted(): boolean {
    return [...this.#trials.values()].some(({ effectRules }) => effectRules.some(({ isBelieved }) => isBelieved));
  }

  /** Gives a report for the genuine event, and for each chosen check that isn't left untried. */
  async runChecks(ids: string[]): Promise<{ reports: CheckReport[]; not_tried: NotTried[] }> {
    const session = this.#session;
    const { rig } = session;
    // A diagnosis may have found another gateway's handler, so the list is made afresh.
    const chosen = () => checksFor(session.gateway).filter(({ id }) => id !== genuine.id && ids.includes(id));
    try {
      await rig.warmUp(session.handler);
      const before = await imbalance(rig);
      const { cause, halt, uncounted } = await openAudit(session, () => this.#begin(genuine));
      [this.#genuineCause, this.#halted, this.uncounted] = [cause, halt, uncounted];
      this.#hasOpened = true;
      if (before)
        this.#blameBooks(
          this.#trials.get(genuine.id),
          `The books didn't balance after the very first genuine payment. Either it put them out, or they were out already. ${before}`,
        );
      if (!halt)
        await this.#runAll(chosen().filter((check) => !check.notApplicable && this.#lacking(check).length === 0));
    } catch (error) {
      await this.#haltFor(error);
    }
    rig.settings.journal?.end();
    return this.#judge([genuine, ...chosen()]);
  }

  async #runAll(checks: Check[]): Promise<void> {
    const { rig } = this.#session;
    const inPhase = (phase: Check["phase"]) => checks.filter((check) => check.phase === phase);
    const first = this.#trials.get(genuine.id);
    await this.#runTogether(inPhase(undefined), first && !this.#genuineCause ? [first] : []);
    if (first?.effectRules.some(({ reading }) => reading && reading.effects > 1))
      this.#stopCounting("A genuine event is fulfilled more than once, so counts prove nothing. Fix that first.");
    await this.#runTogether(inPhase("junk"));
    for (const check of inPhase("alone")) {
      if (!this.#session.counting && check.passesOnEffects) continue;
      await this.#runTogether([check]);
      rig.waiting.signal.throwIfAborted();
    }
  }

  async #runTogether(checks: Check[], trials: Trial[] = []): Promise<void> {
    const session = this.#session;
    const { rig } = session;
    for (const check of checks) {
      const trial = this.#begin(check);
      const startedAt = stopwatchMs();
      trials.push(trial);
      await check.run(trial).catch((error) => {
        trial.skipped = "It didn't run to its end.";
        throw error;
      });
      trial.durationMs = Math.round(stopwatchMs() - startedAt);
    }
    const last = trials.at(-1);
    if (!last) return;
    if (checks[0]?.phase === "junk") await rig.waiting.sleep(AFTERMATH_MS);
    await last.requireAlive();
    if (!session.counting || trials.every(({ effectRules }) => effectRules.length === 0)) return;
    if (!(await countOrders(session.counting.watcher, trials, session.counting.genuine))) {
      await last.requireAlive();
      if (!trials.some(({ wasLimited }) => wasLimited)) blameStuckQueue(trials);
      this.uncounted = "A later genuine payment never took effect, so low counts prove nothing.";
      session.counting = undefined;
    }
    const failure = this.#booksAreOff ? undefined : await imbalance(rig);
    const suspect =
      trials.find((trial) => violationsIn(trial).some(({ verdict }) => verdict === "fail")) ??
      trials.find(({ effectRules }) => effectRules.some(({ reading }) => reading && reading.effects > 1)) ??
      last;
    const when = trials.length > 1 ? `after the checks from ${trials[0]?.id} to ${last.id}` : "afterwards";
    if (failure) this.#blameBooks(suspect, `The books didn't balance ${when}. ${failure}`);
  }

  #stopCounting(why: string): void {
    this.uncounted = why;
    this.#session.counting = undefined;
    for (const [id, { effectRules }] of this.#trials) {
      if (id !== genuine.id)
        for (const rule of effectRules)
          Object.assign(rule, { isBelieved: false, reading: rule.times === 0 ? rule.reading : undefined });
    }
  }

  /** Once they are off they stay off, so it is said once. */
  #blameBooks(trial: Trial | undefined, what: string): void {
    this.#booksAreOff = true;
    trial?.violations.push({ verdict: "fail", exchange: undefined, what });
  }

  #begin({ id, warnsOnly }: Check): Trial {
    const trial = new Trial(id, this.#session, warnsOnly);
    const { onProgress, journal } = this.#session.rig.settings;
    onProgress?.(`Audit: ${id}`);
    journal?.keep(`audit:${id}`, journal.begin());
    this.#trials.set(id, trial);
    return trial;
  }

  #lacking({ needs = [] }: Check): Need[] {
    return needs.filter((need) => !this.#session.rig.settings.app[need]);
  }

  /** A handler that is lost fails whatever comes next, a user's hook included. The blame is its last request's. */
  async #haltFor(error: unknown): Promise<void> {
    const { rig, handler } = this.#session;
    const halt = (why: string) => {
      this.#halted = why;
      if (rig.effects) this.uncounted = why;
    };
    if (rig.waiting.wasInterrupted) return halt(interruption().message);
    const canNotStart = ["app_exited", "app_not_ready", "port_in_use"].includes(codeOf(error) ?? "");
    const how =
      error instanceof HandlerLost
        ? error.message
        : canNotStart || rig.isDownOnPurpose
          ? undefined
          : await rig.whyGone(handler);
    if (!how && !this.#hasOpened) throw error;
    if (!how) {
      this.error = error;
      return halt("The audit ended early.");
    }
    for (const trial of [...this.#trials.values()].reverse()) {
      const exchange = trial.exchanges.findLast(({ answer }) => answer.error?.code !== "connection_refused");
      if (exchange) {
        trial.fatal = {
          verdict: "fail",
          exchange,
          what: `${how} after it, or after one of the requests just before`,
          consequence: "One such request takes the application down, and payments wait until it is back.",
        };
        return halt(`The handler was lost during ${trial.id}.`);
      }
      this.#trials.delete(trial.id);
    }
    throw cannotRun("handler_unreachable", `At the audit's first request, a real paid event, ${how}.`);
  }

  #judge(checks: Check[]): { reports: CheckReport[]; not_tried: NotTried[] } {
    const { rig, gateway } = this.#session;
    const flagged = new Map<string, Severity>();
    for (const [id, trial] of this.#trials) {
      const verdicts = violationsIn(trial).map(({ verdict }) => verdict);
      if (verdicts.length > 0) flagged.set(id, verdicts.includes("fail") ? "fail" : "warn");
    }
    const judging = { flagged, uncounted: this.uncounted, isHalted: this.#halted !== undefined };
    const reports: CheckReport[] = [];
    const not_tried: NotTried[] = [];
    for (const check of checks) {
      const { id, notApplicable } = check;
      const trial = this.#trials.get(id);
      const unmet = notApplicable ? [] : (trial?.unmet ?? this.#lacking(check));
      const untried = notTried(id, unmet, rig);
      if (unmet.length > 0) not_tried.push(untried);
      if (notApplicable && gateway !== rig.gateway && gateway.name === rig.gateway.name)
        reports.push({ id, verdict: "skip", detail: "It can't be tried until genuine is fixed." });
      else if (notApplicable) reports.push({ id, verdict: "n/a", detail: notApplicable });
      else if (trial)
        reports.push({ ...this.#explained(judge(check, trial, judging), trial), duration_ms: trial.durationMs });
      else if (unmet.length === 0) reports.push({ id, verdict: "skip", detail: this.#halted ?? this.uncounted ?? "" });
      else if (!check.isOptional) reports.push({ id, verdict: "skip", detail: untried.how });
    }
    return { reports, not_tried };
  }

  #explained(report: CheckReport, { id, exchanges: [exchange] }: Trial): CheckReport {
    const cause = this.#genuineCause;
    if (id !== genuine.id || !cause || !exchange) return report;
    const { label, request, answer } = exchange;
    return {
      id,
      verdict: "fail",
      detail: report.verdict === "fail" ? `${report.detail} ${cause}` : cause,
      findings: [{ sent: label, request, answer: describeAnswer(answer) }],
      consequence: "No payment reaches your application.",
      fix: cause,
      repeat: `${this.#session.command} --only ${id}`,
    };
  }
}
