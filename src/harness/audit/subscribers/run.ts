// Runs the checks of subscribers: all together, and then one by one those that disturb the application.

import { SECOND_MS } from "../../../shared/time.ts";
import { DEFAULT_EFFECT_MS } from "../../observe/effects.ts";
import type { NotTried } from "../../report/calls.ts";
import type { TestContext } from "../../run/context.ts";
import { type Lessons, lessonsOf } from "../../run/subscribers/learn.ts";
import type { Playing } from "../../run/subscribers/trials.ts";
import type { CheckReport, Need } from "../../verdict/record.ts";
import { lacking, notTried } from "../needs.ts";
import type { Found, SubscriberCheck } from "./check.ts";
import { findingsIn, flaggedReport, type Played, whyUnseen } from "./report.ts";
import { shapeCause } from "./shape.ts";

const SIGNUP = "signup";
/** Each takes a few more subscribers. */
const MOST_DIAGNOSES = 3;
/** For an application that does its work before it answers. */
const AFTER_FAULT_MS = 2 * SECOND_MS;

export class SubscriberAudit {
  readonly reports = new Map<string, CheckReport>();
  readonly notTried: NotTried[] = [];
  readonly #found = new Map<string, Found[]>();
  #diagnoses = 0;

  constructor(
    private readonly context: TestContext,
    private readonly command: string,
  ) {}

  /** `signup` is judged even when it wasn't asked for, if nothing works without it. */
  async run(all: SubscriberCheck[], wanted: string[]): Promise<void> {
    const lessons = await lessonsOf(this.context);
    const chosen = all.filter(({ id }) => wanted.includes(id));
    if (!lessons.works) {
      for (const { id } of chosen) this.#skip(id, "Even a plain signup gives no access. Fix signup first.");
      for (const check of all.filter(({ id }) => id === SIGNUP)) await this.#judge(check, [], lessons);
      return;
    }
    const playable = chosen.filter((check) => this.#isPlayable(check, lessons));
    const together = playable.filter(({ faults }) => !faults);
    this.context.settings.onProgress?.("Subscribers: their histories");
    const outcomes = await this.#play(together, lessons);
    for (const [index, check] of together.entries()) await this.#judge(check, outcomes[index] ?? [], lessons);
    for (const check of playable.filter(({ faults }) => faults)) await this.#runUnderFaults(check, lessons);
  }

  #skip(id: string, detail: string): void {
    this.reports.set(id, { id, verdict: "skip", detail });
  }

  #isPlayable(check: SubscriberCheck, lessons: Lessons): boolean {
    const { id } = check;
    const [whyNot, lacked] = [check.whyNot?.(lessons.trials.norms), lacking(check, this.context)];
    if (whyNot) this.reports.set(id, { id, verdict: "n/a", detail: whyNot });
    const untried = whyNot
      ? []
      : lacked.length > 0
        ? [notTried(id, lacked, this.context.settings)]
        : (check.untried?.(lessons) ?? []);
    this.notTried.push(...untried);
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
    this.notTried.push(notTried(check.id, [...lacked], context.settings));
  }

  async #judge(check: SubscriberCheck, outcomes: Played[], lessons: Lessons): Promise<void> {
    const { id } = check;
    const [first, ...others] = findingsIn(check, outcomes, lessons);
    if (!first) {
      const unseen = whyUnseen(outcomes, lessons);
      if (unseen) this.#skip(id, unseen);
      else this.reports.set(id, { id, verdict: "pass", detail: check.seen(outcomes, lessons.trials.norms) });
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
    this.reports.set(
      id,
      flaggedReport(check, [first, ...others], { command: this.command, pilot: lessons.pilot, root, shape }),
    );
  }
}
