// Runs the checks of subscribers: all together, and then one by one those that disturb the application.

import { SECOND_MS } from "../../../shared/time.ts";
import { DEFAULT_EFFECT_MS } from "../../observe/patience.ts";
import type { NotTried } from "../../report/calls.ts";
import type { TestContext } from "../../run/context.ts";
import { type Lessons, lessonsOf } from "../../run/subscribers/learn.ts";
import type { Playing } from "../../run/subscribers/trials.ts";
import type { CheckReport, Need } from "../../verdict/record.ts";
import { announce } from "../announce.ts";
import { type AuditPlan, skippedAsAsked } from "../choices.ts";
import { lacking, notTried } from "../needs.ts";
import type { AuditPart } from "../result.ts";
import { subscriberChecksFor } from "./all.ts";
import type { Found, SubscriberCheck } from "./check.ts";
import { findingsIn, flaggedReport, type Played, whyUnseen } from "./report.ts";
import { shapeCause } from "./shape.ts";

const SIGNUP = "signup";
/** Each takes a few more subscribers. */
const MOST_DIAGNOSES = 3;
/** For an application that does its work before it answers. */
const AFTER_FAULT_MS = 2 * SECOND_MS;

export class SubscriberAudit {
  readonly #reports = new Map<string, CheckReport>();
  readonly #notTried: NotTried[] = [];
  readonly #found = new Map<string, Found[]>();
  #diagnoses = 0;

  constructor(
    private readonly context: TestContext,
    private readonly plan: AuditPlan,
  ) {}

  get hasReports(): boolean {
    return this.#reports.size > 0;
  }

  get #all(): SubscriberCheck[] {
    return subscriberChecksFor(this.context.settings, this.context.gateway);
  }

  async run(): Promise<void> {
    const { ofSubscribers, skip } = this.plan;
    const chosen = this.#all.filter(({ id }) => ofSubscribers.includes(id) && !skip.includes(id));
    if (chosen.length === 0) return;
    await this.context.faults.heal();
    await this.#runAll(chosen, await lessonsOf(this.context));
    // Subscribers may have moved a total that orders move too.
    await this.context.learning?.ledger.open();
  }

  part(): AuditPart {
    const { ofSubscribers, skip } = this.plan;
    const checks = this.#all.flatMap(({ id, group }) => {
      const isWaived = ofSubscribers.includes(id) && skip.includes(id);
      const report = this.#reports.get(id) ?? (isWaived && skippedAsAsked(id));
      return report ? [{ ...report, group }] : [];
    });
    return { checks, not_tried: this.#notTried, unchecked: [] };
  }

  /** `signup` is judged even when it wasn't asked for, if nothing works without it. */
  async #runAll(chosen: SubscriberCheck[], lessons: Lessons): Promise<void> {
    if (!lessons.works) {
      for (const { id } of chosen) this.#skip(id, "Even a plain signup gives no access. Fix signup first.");
      for (const check of this.#all.filter(({ id }) => id === SIGNUP)) await this.#judge(check, [], lessons);
      return;
    }
    const playable = chosen.filter((check) => this.#isPlayable(check, lessons));
    const together = playable.filter(({ faults }) => !faults);
    this.context.settings.onProgress?.("Subscribers: their histories");
    const outcomes = await this.#play(together, lessons);
    const followsLater = (check: SubscriberCheck) =>
      together.slice(together.indexOf(check)).some(({ id }) => check.followsFrom?.includes(id));
    // A cause is judged before what may follow from it.
    for (const check of together.toSorted((a, b) => Number(followsLater(a)) - Number(followsLater(b))))
      await this.#judge(check, outcomes[together.indexOf(check)] ?? [], lessons);
    for (const check of playable.filter(({ faults }) => faults)) await this.#runUnderFaults(check, lessons);
  }

  #skip(id: string, detail: string): void {
    this.#report({ id, verdict: "skip", detail });
  }

  #report(report: CheckReport): void {
    this.#reports.set(report.id, report);
    announce(this.context, report);
  }

  #isPlayable(check: SubscriberCheck, lessons: Lessons): boolean {
    const { id } = check;
    const [whyNot, lacked] = [check.whyNot?.(lessons.trials.norms), lacking(check, this.context)];
    if (whyNot) this.#report({ id, verdict: "n/a", detail: whyNot });
    const untried = whyNot
      ? []
      : lacked.length > 0
        ? [notTried(id, lacked, this.context.settings)]
        : (check.untried?.(lessons) ?? []);
    this.#notTried.push(...untried);
    return !whyNot && untried.every((each) => each.id !== id);
  }

  async #play(checks: SubscriberCheck[], { trials }: Lessons, playing?: Playing): Promise<Played[][]> {
    const lists = checks.map((check) => check.trials(trials.norms));
    const outcomes = await trials.play(lists.flat(), playing);
    return lists.map(({ length }) => outcomes.splice(0, length));
  }

  async #runUnderFaults(check: SubscriberCheck, lessons: Lessons): Promise<void> {
    const { context } = this;
    const { trials } = lessons;
    const [outcomes, lacked] = [[] as Played[], new Set<Need>()];
    context.settings.onProgress?.(`Subscribers: ${check.id}`);
    const patienceMs =
      context.settings.app.effect_timeout ?? (trials.cohorts.delayMs > 0 ? DEFAULT_EFFECT_MS : AFTER_FAULT_MS);
    const witness = trials.subscriber({ history: [{ do: "subscribe" }] });
    if (check.needs?.includes("start")) await trials.cohorts.play([witness]);
    const hasForgotten = async () => check.needs?.includes("start") && !(await trials.read([witness]))[0]?.access;
    for (const fault of check.faults?.(context, lessons, (need) => lacked.add(need)) ?? []) {
      if (lacked.size > 0 || trials.cohorts.isStuck || outcomes.some(({ flaw }) => flaw)) break;
      const playing: Playing = { patienceMs };
      playing.fault = async (deliver) => {
        await fault(deliver);
        if (!(await hasForgotten())) return;
        lacked.add("sessions");
        playing.patienceMs = 0;
      };
      outcomes.push(...(await this.#play([check], lessons, playing)).flat());
    }
    if (lacked.size === 0 || (!lacked.has("sessions") && outcomes.some(({ flaw }) => flaw)))
      return this.#judge(check, outcomes, lessons);
    this.#notTried.push(notTried(check.id, [...lacked], context.settings));
  }

  async #judge(check: SubscriberCheck, outcomes: Played[], lessons: Lessons): Promise<void> {
    const { id } = check;
    const [first, ...others] = findingsIn(check, outcomes, lessons);
    if (!first) {
      const unseen = whyUnseen(outcomes, lessons);
      if (unseen) this.#skip(id, unseen);
      else this.#report({ id, verdict: "pass", detail: check.seen(outcomes, lessons.trials.norms) });
      return;
    }
    const explains = (other: string) =>
      this.#found.get(other)?.some(({ verdict, kind, outcome }) => {
        // A signup that fails only out of order explains nothing that was delivered in order.
        const isAlike =
          other !== SIGNUP || outcome === lessons.pilot || first.outcome.history.some((move) => move.inFault);
        return verdict === "fail" && kind === first.kind && isAlike && !(outcome === lessons.pilot && lessons.works);
      });
    const isSameRefusal = (other: string) =>
      first.refused !== undefined && this.#found.get(other)?.[0]?.refused === first.refused;
    const root = check.followsFrom?.find(explains) ?? [...this.#found.keys()].find(isSameRefusal);
    this.#found.set(id, [first, ...others]);
    const isDiagnosed = !root && first.kind !== "other" && !check.faults && this.#diagnoses++ < MOST_DIAGNOSES;
    const shape = isDiagnosed ? await shapeCause(lessons.trials, first) : undefined;
    this.#report(
      flaggedReport(check, [first, ...others], { command: this.plan.command, pilot: lessons.pilot, root, shape }),
    );
  }
}
