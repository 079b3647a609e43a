import { cannotRun } from "../errors.ts";
import { isSuccess } from "../transport/answer.ts";
import type { Check, CheckReport } from "./check.ts";
import { genuine } from "./checks/accepting.ts";
import { FLAGS_OF } from "./checks-page.ts";
import { diagnose } from "./diagnose.ts";
import { type Effects, judge, objectionsTo, ordersToCount } from "./judge.ts";
import type { Session } from "./session.ts";
import { HandlerDown, Trial } from "./trial.ts";

const NO_PROBE = "Add --probe, and --new-order if the application takes only its own orders.";
const OWN_ORDERS_ONLY =
  "The probe saw no effect of a genuine event. If the application takes only its own orders, add --new-order.";
const GENUINE_FIRST = "A genuine event isn't fulfilled exactly once, so counts prove nothing. Fix that first.";
const REFUSES_ALL = "The genuine event was refused, and a handler that refuses everything proves nothing here.";

/** Runs checks in order against one handler, and judges them once their effects have been counted. */
export class Conductor {
  readonly #session: Session;
  readonly #trials = new Map<Check, Trial>();
  /** Why nothing more is sent. */
  #halted: string | undefined;
  #isDown = false;
  #effects: Effects = { unseen: NO_PROBE };
  /** The genuine order's count is judged even when it makes the others useless. */
  #genuineEffects: Effects | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  get countedEffects(): boolean {
    return "counts" in this.#effects;
  }

  /** The genuine event always goes first, since all else rests on it. Its report is the first. */
  async conduct(checks: Check[]): Promise<CheckReport[]> {
    await this.#session.warmUp();
    const answer = (await this.#run(genuine))?.exchanges[0]?.answer;
    const cause = answer && !isSuccess(answer.status) ? await diagnose(this.#session, answer) : undefined;
    if (cause) this.#halted = REFUSES_ALL;

    const inPhase = (phase: Check["phase"]) => checks.filter((check) => check !== genuine && check.phase === phase);
    for (const check of [...inPhase(undefined), ...inPhase("junk")]) await this.#run(check);
    if (!cause) await this.#countFirstEffects();
    for (const check of inPhase("outage")) await this.#runAlone(check);

    const reports = this.#judge([genuine, ...checks.filter((check) => check !== genuine)]);
    return reports.map((report) => (report.id === genuine.id ? this.#explainGenuine(report, cause) : report));
  }

  #lacking({ needs = [] }: Check): string[] {
    return needs.filter((need) => !this.#session.settings[need]).map((need) => FLAGS_OF[need]);
  }

  async #run(check: Check): Promise<Trial | undefined> {
    if (this.#halted || this.#lacking(check).length > 0) return undefined;
    const trial = new Trial(this.#session);
    try {
      await check.run(trial);
    } catch (error) {
      if (!(error instanceof HandlerDown)) throw error;
      if (!trial.fatal)
        throw cannotRun("handler_unreachable", `The handler stopped listening during the audit. ${error.message}`);
      this.#halted = `The handler went down during ${check.id}.`;
      this.#isDown = true;
    }
    this.#trials.set(check, trial);
    return trial;
  }

  async #countFirstEffects(): Promise<void> {
    const { counter, settings } = this.#session;
    if (this.#isDown && this.#halted) this.#effects = { unseen: this.#halted };
    if (!counter || this.#isDown) return;
    const orders = [...this.#trials.values()].flatMap(ordersToCount);
    const counts = await counter.settled(orders);
    // Again, now that orders have been fulfilled: a probe that counts every order was still at 0 before.
    await counter.demandUnfulfilled(await this.#session.order());
    const [genuineCount] = counts;
    if (genuineCount === 1)
      this.#effects = { counts: new Map(orders.map((order, index) => [order, counts[index] ?? 0])) };
    else if (genuineCount === 0 && !settings.newOrder) this.#effects = { unseen: OWN_ORDERS_ONLY };
    else this.#effects = { unseen: GENUINE_FIRST };
    this.#genuineEffects = { counts: new Map(orders.slice(0, 1).map((order) => [order, genuineCount ?? 0])) };
  }

  async #runAlone(check: Check): Promise<void> {
    const effects = this.#effects;
    if (!("counts" in effects)) return;
    const trial = await this.#run(check);
    const orders = trial && !trial.fatal ? ordersToCount(trial) : [];
    const counts = (await this.#session.counter?.settled(orders)) ?? [];
    for (const [index, order] of orders.entries()) effects.counts.set(order, counts[index] ?? 0);
  }

  #judge(checks: Check[]): CheckReport[] {
    const effectsFor = (check: Check) => (check === genuine && this.#genuineEffects) || this.#effects;
    const hasFailed = ([check, trial]: [Check, Trial]) =>
      objectionsTo(trial, effectsFor(check)).some(({ verdict }) => verdict === "fail");
    const failed = new Set([...this.#trials].filter(hasFailed).map(([{ id }]) => id));
    return checks.map((check) => {
      const trial = this.#trials.get(check);
      if (trial) return judge(check, trial, effectsFor(check), failed);
      const lacking = this.#lacking(check);
      const unseen = "unseen" in this.#effects ? this.#effects.unseen : "";
      return {
        id: check.id,
        verdict: "skip",
        detail: lacking.length > 0 ? `To turn it on, add ${lacking.join(", and ")}.` : (this.#halted ?? unseen),
      };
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
    if (!("unseen" in this.#effects)) return report;
    if (this.#effects.unseen === OWN_ORDERS_ONLY)
      return { id: report.id, verdict: "skip", detail: `It answered 2xx. ${OWN_ORDERS_ONLY}` };
    const hint = "If its work is slow, raise --settle. If it answers 2xx to a bad signature, check the secret.";
    return report.detail.includes("never fulfilled") ? { ...report, detail: `${report.detail} ${hint}` } : report;
  }
}
