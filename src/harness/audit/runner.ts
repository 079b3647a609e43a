import { cannotRun, codeOf, interruption } from "../../shared/errors.ts";
import { whyGone } from "../app/alive.ts";
import { hasProbe } from "../app/settings.ts";
import { imbalance } from "../observe/invariant.ts";
import { warmUp } from "../run/starting.ts";
import { effectsOf, effectsOwed } from "../verdict/judge.ts";
import type { Check } from "./check.ts";
import { HandlerLost, type Runs } from "./check-run.ts";
import { genuine, mispriced } from "./checks/accepting.ts";
import { checksFor } from "./checks/all.ts";
import { CROWD } from "./checks/repeating.ts";
import { blameBooks, hasDoubled } from "./counting.ts";
import { beginRun, isFlagged, runGroup } from "./group.ts";
import { lacking } from "./needs.ts";
import { openAudit } from "./opening.ts";
import type { Session } from "./session.ts";

/** Runs checks in order against one handler, and counts their effects. Their verdicts are for `verdicts.ts`. */
export class CheckRunner {
  readonly runs: Runs = new Map();
  /** Why nothing more is sent. */
  halted: string | undefined;
  genuineCause: string | undefined;
  hasOpened = false;
  #left: Check[] = [];

  constructor(
    private readonly session: Session,
    private readonly onCounted: (ids: string[]) => void,
  ) {}

  /** Sends the genuine event, and then each of these checks that can be tried, but for those of the final phase. */
  runChecks(ids: string[]): Promise<void> {
    return this.#guarded(async () => {
      const { context } = this.session;
      await this.#open();
      // A diagnosis may have found another gateway's handler, so the list is made only now.
      this.#left = checksFor(this.session.gateway)
        .filter(({ id }) => id !== genuine.id && ids.includes(id))
        .filter((check) => !check.notApplicable && !check.whyNot?.(context) && lacking(check, context).length === 0);
      if (this.halted) this.onCounted([genuine.id]);
      else await this.#runPhases();
    });
  }

  /** For when nothing else needs the application any more. */
  runFinalChecks(): Promise<void> {
    return this.#guarded(async () => {
      const { context, handler } = this.session;
      const checks = this.#take(({ phase }) => phase === "final");
      await this.#lookForLateEffects();
      if (this.halted || checks.length === 0) return;
      await context.faults.heal(handler.secret);
      await context.learning?.ledger.carryOver();
      context.internals.startOver();
      context.handlers.clear();
      this.session.adopt(handler);
      await this.#run(checks);
    });
  }

  async #guarded(work: () => Promise<void>): Promise<void> {
    await work()
      .catch((error) => this.#haltFor(error))
      .finally(() => this.session.context.settings.journal?.end());
  }

  async #open(): Promise<void> {
    const { session, runs } = this;
    const { context } = session;
    await warmUp(context, session.handler);
    const before = await imbalance(context);
    const { cause, halt, uncounted } = await openAudit(session, () => beginRun(session, runs, genuine));
    [this.genuineCause, this.halted, session.uncounted] = [cause, halt, uncounted];
    this.hasOpened = true;
    const [first, { mispricing }] = [runs.get(genuine.id), context.orders];
    if (mispricing) first?.violations.push(mispriced(mispricing));
    if (before && first)
      blameBooks(
        first,
        `The books didn't balance after the very first genuine payment. Either it put them out, or they were out already. ${before}`,
      );
  }

  async #runPhases(): Promise<void> {
    const { pace, app } = this.session.context;
    const inPhase = (wanted: Check["phase"]) => this.#take(({ phase }) => phase === wanted);
    // Requests may overlap only once that has been seen to do no harm.
    if (pace.isSlow && app) await this.#run(this.#take(({ id }) => id === CROWD));
    const crowd = this.runs.get(CROWD);
    if (crowd && !crowd.skipped && !isFlagged(crowd)) pace.noteCrowd(crowd.exchanges.map(({ answer }) => answer));

    const first = this.runs.get(genuine.id);
    const usual = inPhase(undefined);
    await runGroup(this.session, this.runs, usual, first && !this.genuineCause ? [first] : []);
    if (first && hasDoubled(first))
      this.#stopCounting("A genuine event is fulfilled more than once, so counts prove nothing. Fix that first.");
    this.onCounted([genuine, ...usual].map(({ id }) => id));
    await this.#run([...this.#take(({ id }) => id === CROWD), ...inPhase("junk")]);
    for (const check of inPhase("alone")) await this.#run([check]);
    await this.#run(inPhase("kills"));
    await this.#run(inPhase("recount"));
  }

  #take(isWanted: (check: Check) => boolean): Check[] {
    const taken = this.#left.filter(isWanted);
    this.#left = this.#left.filter((check) => !isWanted(check));
    return taken;
  }

  async #run(given: Check[]): Promise<void> {
    const checks = given.filter(({ passesOnEffects }) => this.session.counting || !passesOnEffects);
    if (checks.length === 0) return;
    await runGroup(this.session, this.runs, checks);
    this.session.context.waiting.signal.throwIfAborted();
    this.onCounted(checks.map(({ id }) => id));
  }

  /** A job that a kill or an outage cut short may be run again when its lease ends. */
  async #lookForLateEffects(): Promise<void> {
    const watcher = this.session.counting?.watcher;
    if (this.halted || !watcher?.workMs) return;
    const disturbed = [...this.runs.values()].filter(({ check }) => check.disturbs);
    for (const record of disturbed.flatMap(({ orders }) => orders)) {
      // Its data may have been emptied since.
      const reading = await watcher.probe.read(record.order).catch(() => undefined);
      if (reading && effectsOf(reading) > 1) record.readings.push(reading);
    }
    this.onCounted(disturbed.map(({ id }) => id));
  }

  #stopCounting(why: string): void {
    this.session.stopCounting(why);
    for (const record of [...this.runs.values()].flatMap(({ id, orders }) => (id === genuine.id ? [] : orders))) {
      record.isBelieved = false;
      if (effectsOwed(record.history) > 0) record.readings = [];
    }
  }

  /** A handler that is lost fails whatever comes next, a user's hook included. The blame is its last request's. */
  async #haltFor(error: unknown): Promise<void> {
    const { context, handler } = this.session;
    const halt = (why: string) => {
      this.halted = why;
      if (hasProbe(context.settings)) this.session.uncounted = why;
    };
    this.hasOpened ||= context.waiting.wasInterrupted;
    if (context.waiting.wasInterrupted) return halt(interruption().message);
    const canNotStart = ["app_exited", "app_not_ready", "port_in_use"].includes(codeOf(error) ?? "");
    const how =
      error instanceof HandlerLost
        ? error.message
        : canNotStart || context.faults.isDown()
          ? undefined
          : await whyGone(context, handler);
    if (!how) {
      halt("The audit ended early.");
      throw error;
    }
    for (const run of [...this.runs.values()].reverse()) {
      const exchange = run.exchanges.findLast(({ answer }) => answer.error?.code !== "connection_refused");
      if (exchange) {
        run.fatal = {
          verdict: "fail",
          harm: "died",
          exchange,
          what: `${how} after it, or after one of the requests just before`,
          consequence: "One such request takes the application down, and payments wait until it is back.",
        };
        halt(`The handler was lost during ${run.id}.`);
        this.hasOpened = true;
        return this.onCounted([run.id]);
      }
      this.runs.delete(run.id);
    }
    throw cannotRun("handler_unreachable", `At the audit's first request, a real paid event, ${how}.`);
  }
}
