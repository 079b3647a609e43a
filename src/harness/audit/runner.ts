import { cannotRun, codeOf, interruption } from "../../shared/errors.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { whyGone } from "../app/alive.ts";
import { hasProbe } from "../app/settings.ts";
import { imbalance } from "../observe/invariant.ts";
import { warmUp } from "../run/starting.ts";
import { violationsIn } from "../verdict/check.ts";
import { effectsOwed } from "../verdict/judge.ts";
import type { Check } from "./check.ts";
import { CheckRun, HandlerLost } from "./check-run.ts";
import { genuine, mispriced } from "./checks/accepting.ts";
import { checksFor } from "./checks/all.ts";
import { blameDrift, blameStuckQueue, countOrders, driftAfter, hasDoubled, observedIn } from "./counting.ts";
import { lacking } from "./needs.ts";
import { openAudit } from "./opening.ts";
import type { Session } from "./session.ts";

/** Time for a handler to trip over junk just after it has answered. */
const AFTER_JUNK_MS = 150;

/** A total that was off once, and isn't when each check runs alone, has met a race. */
const RACE = "concurrent-duplicate";

/** Runs checks in order against one handler, and counts their effects. Their verdicts are for `verdicts.ts`. */
export class CheckRunner {
  readonly runs = new Map<string, CheckRun>();
  /** Why counts can't be used, if so. */
  uncounted: string | undefined;
  /** Why nothing more is sent. */
  halted: string | undefined;
  genuineCause: string | undefined;
  /** What kept the audit from going on, after the genuine event had been sent. */
  error: unknown;
  #hasOpened = false;

  constructor(private readonly session: Session) {}

  /** Sends the genuine event, and then each of these checks that can be tried. */
  async runChecks(ids: string[]): Promise<void> {
    const session = this.session;
    const { context } = session;
    try {
      await warmUp(context, session.handler);
      const before = await imbalance(context);
      const { cause, halt, uncounted } = await openAudit(session, () => this.#begin(genuine));
      [this.genuineCause, this.halted, this.uncounted] = [cause, halt, uncounted];
      this.#hasOpened = true;
      const { mispricing } = context.orders;
      if (mispricing) this.runs.get(genuine.id)?.violations.push(mispriced(mispricing));
      if (before)
        this.#blameBooks(
          this.runs.get(genuine.id),
          `The books didn't balance after the very first genuine payment. Either it put them out, or they were out already. ${before}`,
        );
      // A diagnosis may have found another gateway's handler, so the list is made only now.
      const chosen = checksFor(session.gateway).filter(({ id }) => id !== genuine.id && ids.includes(id));
      if (!halt)
        await this.#runAll(
          chosen.filter(
            (check) => !check.notApplicable && !check.whyNot?.(context) && lacking(check, context).length === 0,
          ),
        );
    } catch (error) {
      await this.#haltFor(error);
    }
    context.settings.journal?.end();
  }

  async #runAll(checks: Check[]): Promise<void> {
    const { context } = this.session;
    const inPhase = (phase: Check["phase"]) => checks.filter((check) => check.phase === phase);
    const first = this.runs.get(genuine.id);
    await this.#runTogether(inPhase(undefined), first && !this.genuineCause ? [first] : []);
    if (first && hasDoubled(first))
      this.#stopCounting("A genuine event is fulfilled more than once, so counts prove nothing. Fix that first.");
    await this.#runTogether(inPhase("junk"));
    for (const check of inPhase("alone")) {
      if (!this.session.counting && check.passesOnEffects) continue;
      await this.#runTogether([check]);
      context.waiting.signal.throwIfAborted();
    }
  }

  async #runTogether(checks: Check[], runs: CheckRun[] = []): Promise<void> {
    const session = this.session;
    const { context } = session;
    /** The check since which the books have been off at every look. */
    let offSince: CheckRun | undefined;
    for (const check of checks) {
      const run = this.#begin(check);
      const startedAt = stopwatchMs();
      run.isAlone = runs.push(run) === 1 && checks.length === 1;
      await check.run(run).catch((error) => {
        run.skipped = "It didn't run to its end.";
        throw error;
      });
      run.durationMs = Math.round(stopwatchMs() - startedAt);
      if (checks.length > 1 && !session.areBooksOff)
        offSince = (await imbalance(context, 0)) ? (offSince ?? run) : undefined;
    }
    const last = runs.at(-1);
    if (!last) return;
    if (checks[0]?.phase === "junk") await context.waiting.sleep(AFTER_JUNK_MS);
    await last.requireAlive();
    if (checks[0]?.movesTotals && last.orders.length === 0) await context.learning?.ledger.open();
    if (!session.counting || runs.every(({ orders }) => orders.length === 0)) return;
    if (!checks[0]?.phase && (await context.learning?.review(session.handler))) return this.#runApart(checks);
    if (!(await countOrders(session.counting.watcher, runs, session.counting.genuine))) {
      await last.requireAlive();
      if (!runs.some(({ wasLimited }) => wasLimited)) blameStuckQueue(runs);
      this.uncounted = "A later genuine payment never took effect, so low counts prove nothing.";
      session.counting = undefined;
    }
    if (checks[0]?.movesTotals) await context.learning?.ledger.open();
    const drift = session.counting && (await driftAfter(runs));
    // Totals don't say whose doing that was.
    if (drift && runs.length > 1) await this.#runApart(checks);
    if (drift && !checks.some(({ id }) => this.runs.get(id)?.hasDrifted)) {
      const when = runs.length > 1 ? ` after the checks from ${runs[0]?.id} to ${last.id}` : "";
      blameDrift(
        this.runs.get(runs.length > 1 ? (checks.find(({ id }) => id === RACE)?.id ?? last.id) : last.id),
        drift,
        when,
      );
    }
    const failure = this.session.areBooksOff ? undefined : await imbalance(context);
    // A wrong answer alone doesn't move the books.
    const hasWrongEffects = (run: CheckRun) =>
      violationsIn({ ...run, exchanges: [] }, observedIn(context)).some(({ verdict }) => verdict === "fail");
    const suspect = runs.find(hasWrongEffects) ?? runs.find(hasDoubled) ?? offSince ?? last;
    const when =
      runs.length > 1 && suspect !== offSince ? `after the checks from ${runs[0]?.id} to ${last.id}` : "afterwards";
    if (failure) this.#blameBooks(suspect, `The books didn't balance ${when}. ${failure}`);
  }

  /** Runs them again, each with a wait of its own. */
  async #runApart(checks: Check[]): Promise<void> {
    const { counting } = this.session;
    const first = this.runs.get(genuine.id);
    if (first && counting && first.orders.some(({ isBelieved }) => !isBelieved))
      await countOrders(counting.watcher, [first], counting.genuine);
    await this.session.context.learning?.ledger.close();
    for (const check of checks) {
      const earlier = this.runs.get(check.id);
      await this.#runTogether([check]);
      // A race that showed once is real, also if it doesn't show again.
      const isFlagged = (run: CheckRun | undefined) =>
        run && violationsIn(run, observedIn(this.session.context)).length > 0;
      if (earlier && isFlagged(earlier) && !isFlagged(this.runs.get(check.id))) this.runs.set(check.id, earlier);
    }
  }

  #stopCounting(why: string): void {
    this.uncounted = why;
    this.session.counting = undefined;
    for (const record of [...this.runs.values()].flatMap(({ id, orders }) => (id === genuine.id ? [] : orders))) {
      record.isBelieved = false;
      if (effectsOwed(record.history) > 0) record.readings = [];
    }
  }

  #blameBooks(run: CheckRun | undefined, what: string): void {
    this.session.areBooksOff = true;
    run?.violations.push({ verdict: "fail", exchange: undefined, what });
  }

  #begin({ id, warnsOnly }: Check): CheckRun {
    const run = new CheckRun(id, this.session, warnsOnly);
    const { onProgress, journal } = this.session.context.settings;
    onProgress?.(`Audit: ${id}`);
    journal?.keep(`audit:${id}`, journal.begin());
    this.runs.set(id, run);
    this.session.runs.set(id, run);
    return run;
  }

  /** A handler that is lost fails whatever comes next, a user's hook included. The blame is its last request's. */
  async #haltFor(error: unknown): Promise<void> {
    const { context, handler } = this.session;
    const halt = (why: string) => {
      this.halted = why;
      if (hasProbe(context.settings)) this.uncounted = why;
    };
    if (context.waiting.wasInterrupted) return halt(interruption().message);
    const canNotStart = ["app_exited", "app_not_ready", "port_in_use"].includes(codeOf(error) ?? "");
    const how =
      error instanceof HandlerLost
        ? error.message
        : canNotStart || context.faults.isDown()
          ? undefined
          : await whyGone(context, handler);
    if (!how && !this.#hasOpened) throw error;
    if (!how) {
      this.error = error;
      return halt("The audit ended early.");
    }
    for (const run of [...this.runs.values()].reverse()) {
      const exchange = run.exchanges.findLast(({ answer }) => answer.error?.code !== "connection_refused");
      if (exchange) {
        run.fatal = {
          verdict: "fail",
          exchange,
          what: `${how} after it, or after one of the requests just before`,
          consequence: "One such request takes the application down, and payments wait until it is back.",
        };
        return halt(`The handler was lost during ${run.id}.`);
      }
      this.runs.delete(run.id);
    }
    throw cannotRun("handler_unreachable", `At the audit's first request, a real paid event, ${how}.`);
  }
}
