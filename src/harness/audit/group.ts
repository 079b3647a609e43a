// Runs checks that share one wait for their effects, and finds out which of them a fault in the totals belongs to.

import { stopwatchMs } from "../../shared/timers.ts";
import { imbalance } from "../observe/invariant.ts";
import { hasLongWaits } from "../run/pace.ts";
import { violationsIn } from "../verdict/check.ts";
import { HARMS } from "../verdict/harm.ts";
import type { Violation } from "../verdict/record.ts";
import type { Check } from "./check.ts";
import { CheckRun, HandlerLost, type Runs } from "./check-run.ts";
import { genuine } from "./checks/accepting.ts";
import { CROWD } from "./checks/repeating.ts";
import { blameBooks, blameDrift, countOrders, driftAfter, hasDoubled, observedIn } from "./counting.ts";
import { type KillWish, playKills, restart } from "./kills/sharing.ts";
import type { Session } from "./session.ts";
import { blameStuckQueue } from "./stuck-queue.ts";

/** Time for a handler to trip over junk just after it has answered. */
const AFTER_JUNK_MS = 150;

/** A total that was off once, and isn't when each check runs alone, has met a race or an unlucky kill. */
const BY_CHANCE = ["concurrent-duplicate", CROWD, "crash-mid-request"];

const LOST_IN_CROWD: Violation = {
  verdict: "warn",
  harm: "died",
  exchange: undefined,
  what: "The application was lost while many kinds of request overlapped, and not when they came one at a time.",
  ...HARMS.died,
};

export const isFlagged = (run: CheckRun | undefined) =>
  run !== undefined && violationsIn(run, observedIn(run.context)).length > 0;

/** A wrong answer alone doesn't move the books. */
const wrongEffectsIn = (run: CheckRun) =>
  violationsIn({ ...run, exchanges: [] }, observedIn(run.context)).filter(({ verdict }) => verdict === "fail");

/** Checks that share their kills share a timeline too. */
export function beginRun(session: Session, runs: Runs, check: Check, beside?: CheckRun): CheckRun {
  const { onProgress, journal } = session.context.settings;
  const run = new CheckRun(check, session, beside?.timeline ?? journal?.begin());
  onProgress?.(`Audit: ${check.id}`);
  journal?.keep(`audit:${check.id}`, run.timeline);
  runs.set(check.id, run);
  session.runs.set(check.id, run);
  return run;
}

class Group {
  readonly #members: CheckRun[];
  readonly #wishes = new Map<CheckRun, KillWish>();
  #hasOverlapped = false;
  /** The check since which the books have been off at every look. */
  #offSince: CheckRun | undefined;

  constructor(
    private readonly session: Session,
    private readonly runs: Runs,
    private readonly checks: Check[],
    earlier: CheckRun[],
  ) {
    this.#members = [...earlier];
  }

  get #phase(): Check["phase"] {
    return this.checks[0]?.phase;
  }

  async run(mayOverlap: boolean): Promise<void> {
    const { context } = this.session;
    const { app, pace, settings } = context;
    // Whose request brought the application down can be found out only by starting it again.
    const isWorthIt = app && !settings.isThorough && (pace.width > 1 || (!this.#phase && hasLongWaits(context)));
    const overlaps = mayOverlap && isWorthIt && this.checks.length > 1 && this.#phase !== "kills";
    const together = overlaps ? this.checks.filter((check) => !check.isExclusive?.(context)) : [];
    this.#hasOverlapped = together.length > 0;
    if (!(await this.#playTogether(together))) {
      await this.#again(this.checks);
      (this.runs.get(CROWD) ?? this.runs.get(genuine.id))?.violations.push(LOST_IN_CROWD);
      return;
    }
    for (const check of this.checks.filter((each) => !together.includes(each))) {
      const run = await this.#play(check);
      if (!this.#wishes.has(run)) await this.#lookAtBooks(run);
    }
    if (this.#wishes.size > 0) await this.#kill();
    await this.#count();
    await this.#confirm(together);
  }

  async #play(check: Check): Promise<CheckRun> {
    const run = beginRun(this.session, this.runs, check, check.phase === "kills" ? this.#members[0] : undefined);
    const startedAt = stopwatchMs();
    run.isAlone = this.#members.push(run) === 1 && this.checks.length === 1;
    const wish = await this.#unfinishedIfThrown([run], Promise.resolve(check.run(run)));
    if (wish) this.#wishes.set(run, wish);
    run.durationMs = Math.round(stopwatchMs() - startedAt);
    return run;
  }

  #unfinishedIfThrown<T>(runs: CheckRun[], work: Promise<T>): Promise<T> {
    return work.catch((error) => {
      for (const run of runs) run.skipped = "It didn't run to its end.";
      throw error;
    });
  }

  /** False when the application was lost meanwhile, and has been started again. */
  async #playTogether(checks: Check[]): Promise<boolean> {
    const { app, faults, waiting } = this.session.context;
    const outcomes = await Promise.allSettled(checks.map((check) => this.#play(check)));
    const errors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [outcome.reason] : []));
    if (errors.length === 0 && (checks.length === 0 || !app?.death)) return true;
    if (waiting.wasInterrupted || !(app?.death || errors.some((error) => error instanceof HandlerLost)))
      throw errors[0];
    for (const { id } of checks) this.runs.delete(id);

    await faults.kill.apply();
    await faults.heal();
    this.session.dropSpareOrders();
    await this.session.context.learning?.ledger.open();
    return false;
  }

  #again(checks: Check[]): Promise<void> {
    const { session, runs } = this;
    const uncounted = this.#members.filter(({ id, orders }) => id === genuine.id && !orders[0]?.isBelieved);
    return session.context.pace.oneAtATime(() => new Group(session, runs, checks, uncounted).run(false));
  }

  /** What was found amid other checks' requests is tried again alone, since it may have been their doing. */
  async #confirm(overlapped: Check[]): Promise<void> {
    const doubtful = overlapped
      .flatMap(({ id }) => this.runs.get(id) ?? [])
      .filter((run) => run.wasCrowded && isFlagged(run));
    if (doubtful.length === 0 || !this.session.counting) return;
    await this.#again(overlapped.filter(({ id }) => doubtful.some((run) => run.id === id)));
    for (const run of doubtful.filter(({ id }) => !isFlagged(this.runs.get(id))))
      (this.runs.get(CROWD) ?? this.runs.get(run.id))?.violations.push(...wrongEffectsIn(run));
  }

  async #kill(): Promise<void> {
    const members = this.#members;
    const startedAt = stopwatchMs();
    const killed = await this.#unfinishedIfThrown(members, playKills(this.#wishes));
    if (!killed) return;
    // The last is the one that the kills were made for.
    for (const [run, { after }] of [...this.#wishes].reverse()) {
      await this.#unfinishedIfThrown(members, after(killed.deliveries, killed.kills));
      await this.#lookAtBooks(run);
    }
    (members.at(-1) as CheckRun).durationMs += Math.round(stopwatchMs() - startedAt);
  }

  async #lookAtBooks(after: CheckRun): Promise<void> {
    if (this.checks.length > 1 && !this.#hasOverlapped && !this.session.areBooksOff)
      this.#offSince = (await imbalance(this.session.context, 0)) ? (this.#offSince ?? after) : undefined;
  }

  async #count(): Promise<void> {
    const [{ session, checks }, members] = [this, this.#members];
    const { context, counting } = session;
    const last = members.at(-1);
    if (!last || last.leavesItUnusable) return;
    if (this.#phase === "junk") await context.waiting.sleep(AFTER_JUNK_MS);
    await last.requireAlive();
    if (checks[0]?.movesTotals && last.orders.length === 0) await context.learning?.ledger.open();
    if (!counting || members.every(({ orders }) => orders.length === 0)) return;
    if (!this.#phase && (await context.learning?.review(session.handler))) return this.#runApart();
    if (!(await countOrders(counting.watcher, members, counting.genuine))) {
      await last.requireAlive();
      if (!members.some(({ wasLimited }) => wasLimited)) blameStuckQueue(members);
      session.stopCounting("A later genuine payment never took effect, so low counts prove nothing.");
    }
    if (checks[0]?.movesTotals) await context.learning?.ledger.open();
    if (session.counting) await this.#judgeTotals(last);
    const failure = session.areBooksOff ? undefined : await imbalance(context);
    if (!failure) return;
    const suspect = members.find((run) => wrongEffectsIn(run).length > 0) ?? members.find(hasDoubled) ?? this.#offSince;
    const when = members.length > 1 && (!suspect || suspect !== this.#offSince) ? this.#span : " afterwards";
    const what = `The books didn't balance${when}. ${failure}`;
    if (suspect || !this.#hasOverlapped)
      return blameBooks(suspect ?? members.find(({ id }) => id === CROWD) ?? last, what);
    blameBooks(
      last,
      `${what} Those checks overlapped, so any of them may be the cause. --thorough runs them in turn.`,
      HARMS.invariant,
    );
  }

  get #span(): string {
    return ` after the checks from ${this.#members[0]?.id} to ${this.#members.at(-1)?.id}`;
  }

  async #judgeTotals(last: CheckRun): Promise<void> {
    const drift = await driftAfter(this.#members);
    if (!drift || (this.#phase === "kills" && (await restart(this.session)))) return;
    if (this.#members.length === 1) return blameDrift(last, drift, "");
    // Totals don't say whose doing that was.
    await this.#runApart();
    if (this.checks.some(({ id }) => this.runs.get(id)?.hasDrifted)) return;
    const { id } = this.checks.find((check) => BY_CHANCE.includes(check.id)) ?? last;
    blameDrift(this.runs.get(id), drift, this.#span);
  }

  /** Runs them again, each with a wait of its own. */
  async #runApart(): Promise<void> {
    const { session, runs } = this;
    const [{ counting, context }, first] = [session, runs.get(genuine.id)];
    if (first && counting && first.orders.some(({ isBelieved }) => !isBelieved))
      await countOrders(counting.watcher, [first], counting.genuine);
    await context.learning?.ledger.close();
    for (const check of this.checks) {
      const earlier = runs.get(check.id);
      await this.#again([check]);
      // A race that showed once is real, also if it doesn't show again.
      if (!earlier || earlier.wasCrowded || !isFlagged(earlier) || isFlagged(runs.get(check.id))) continue;
      runs.set(check.id, earlier);
      context.settings.journal?.keep(`audit:${check.id}`, earlier.timeline);
    }
  }
}

/** `earlier` have been played, and are counted with these. */
export const runGroup = (session: Session, runs: Runs, checks: Check[], earlier: CheckRun[] = []) =>
  new Group(session, runs, checks, earlier).run(true);
