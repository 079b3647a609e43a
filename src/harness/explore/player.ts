// Plays schedules on the application, and sees to it that none is blamed for what an earlier one left behind.

import type { Timeline } from "../../control/report.ts";
import { cannotRun, codeOf, interruption } from "../../shared/errors.ts";
import { whyGone } from "../app/alive.ts";
import { APP_ENDPOINT, type Handler } from "../app/handlers.ts";
import type { TestContext } from "../run/context.ts";
import { sendPatiently, startAfresh } from "../run/starting.ts";
import { applicationBindings } from "../scenario/bindings.ts";
import { causeOf } from "../scenario/causes.ts";
import { loadScenario } from "../scenario/load.ts";
import type { MismatchKind } from "../scenario/mismatch.ts";
import type { CheckResult } from "../scenario/result.ts";
import { playScenario } from "../scenario/run.ts";
import { ScenarioState } from "../scenario/state.ts";
import type { Harm } from "../verdict/harm.ts";
import { LateRecheck } from "./late-recheck.ts";
import type { Move } from "./moves.ts";
import { narrativeOf } from "./narrative.ts";
import type { FailureKind } from "./result.ts";
import { type Script, scenarioOf, scriptOf } from "./script.ts";

export interface Failure {
  kind: FailureKind;
  script: Script;
  summary: string;
  /** The invariant's own words, or the timeline of the order at fault. */
  detail: string[];
  output?: string[];
  timeline?: Timeline;
  followsFrom?: string;
}

export const PLAIN_PAYMENT: Move[] = [{ do: "end", order: 0, outcome: "succeeded" }];

const EVERY_KIND = new Set<MismatchKind>(["lost", "state", "stuck"]);
const LEAST_BRIEF_MS = 150;
/** After one of these, the application can't be used as it is. */
export const LASTING: Harm[] = ["stuck", "invariant", "died"];

export class Player {
  /** Kinds that have been reported, and so are no longer worth a long wait. */
  readonly known = new Set<FailureKind>();
  /** Set once the books are out and can't be put right. */
  areBooksSpoilt = false;
  readonly lateRecheck: LateRecheck;
  readonly #met = new Set<string>();
  /** The longest that the application has taken to put everything right. */
  #slowestMs = 0;
  #leftBehind: FailureKind[] = [];

  constructor(
    private readonly context: TestContext,
    private readonly home: Handler,
    lingerMs: number,
  ) {
    this.lateRecheck = new LateRecheck(context, lingerMs);
  }

  script(moves: Move[], afterMs = 0): Script {
    const { gateway, faults } = this.context;
    return scriptOf(moves, { gateway, repairsByRequest: faults.outage.needsApplication }, afterMs);
  }

  /** With `seeking`, a kind that has been seen already, nothing is waited on for long. */
  async play(script: Script, seeking?: FailureKind): Promise<Failure[]> {
    const context = this.context;
    const scenario = loadScenario(
      scenarioOf(script, context.gateway),
      {},
      { ...context.settings.simulator, implicitEndpoint: APP_ENDPOINT },
    );
    const kinds = seeking ? EVERY_KIND : new Set([...EVERY_KIND].filter((kind) => this.known.has(kind)));
    const ignoresInvariant = this.areBooksSpoilt || (seeking ? seeking !== "invariant" : this.known.has("invariant"));
    const play = new ScenarioState(
      context,
      scenario,
      applicationBindings(this.home, { mayExec: () => false, strict: false }),
      {
        brief: { kinds, ms: Math.max(LEAST_BRIEF_MS, 2 * this.#slowestMs) },
        ignoresInvariant,
      },
    );
    const wrong = (await playScenario(play, this.#met)).find(({ verdict }) => verdict !== "pass");
    if (context.waiting.wasInterrupted) throw interruption();
    const failures = wrong ? await this.#failures(play, script, wrong) : [];
    if (!wrong) this.#slowestMs = Math.max(this.#slowestMs, play.reconciled?.waitedMs ?? 0);
    if (!wrong) this.lateRecheck.note(script, play.reconciled?.orders ?? []);
    this.#leftBehind = failures.map(({ kind }) => kind);
    return failures.map((failure) => ({
      ...failure,
      timeline: play.timeline,
      followsFrom: causeOf(context, scenario, failure.kind),
    }));
  }

  /** As a replay will find it: just started, with one payment behind it. False when it no longer starts. */
  async startAfresh(): Promise<boolean> {
    const context = this.context;
    if (!context.app) return true;
    this.lateRecheck.forget();
    try {
      await startAfresh(context, { wipes: true });
    } catch (error) {
      if (codeOf(error) === "app_exited") return false;
      throw error;
    }
    await sendPatiently(context, this.home);
    return true;
  }

  /** After a failure, gets the application back to where a plain payment works. False when that can't be done. */
  async recover(seeking?: FailureKind): Promise<boolean> {
    if (this.#leftBehind.length === 0) return true;
    const isLasting = this.#leftBehind.some((kind) => LASTING.includes(kind));
    const control = this.script(PLAIN_PAYMENT);
    if (!isLasting && (await this.play(control, seeking)).length === 0) return true;
    if (!(await this.startAfresh()) || (await whyGone(this.context, this.home))) return false;
    const left = await this.play(control, seeking);
    if (left.some(({ kind }) => kind !== "invariant")) return false;
    this.areBooksSpoilt ||= left.length > 0;
    this.#leftBehind = [];
    return true;
  }

  async #failures(
    play: ScenarioState,
    script: Script,
    { handler_lost, message = "", output, timeline = [], line }: CheckResult,
  ): Promise<Failure[]> {
    const [{ context }, mismatches] = [play, play.reconciled?.mismatches ?? []];
    if (!handler_lost && mismatches.length === 0) throw cannotRun("command_failed", message);
    const stoppedAt = play.scenario.placed.findIndex(({ path }) => play.scenario.file.lineOf(path) === line);
    if (stoppedAt < 0) throw cannotRun("handler_unreachable", message);
    const narrative = await narrativeOf(play, { ...script, lines: script.lines.slice(0, stoppedAt + 1) });
    const summary = (what: string) => `${what}: ${narrative || "no payment had been made"}.`;
    if (handler_lost)
      return [{ kind: "died", script, summary: summary("The application died"), detail: [message], output }];
    return mismatches.map(({ kind, what, detail, evidence }, index) => ({
      kind,
      script,
      summary: summary(what),
      detail: detail
        ? [detail]
        : [...(evidence ? [context.environment.mask(evidence)] : []), ...(index === 0 ? timeline : [])],
    }));
  }
}
