// Plays schedules on the application, and sees to it that none is blamed for what an earlier one left behind.

import type { Chapter } from "../../control/report.ts";
import { cannotRun, codeOf, interruption } from "../../shared/errors.ts";
import { requestIn } from "../app/hook-text.ts";
import type { Handler } from "../app/requests.ts";
import type { Rig } from "../rig.ts";
import { APP_ENDPOINT } from "../rig.ts";
import { applicationBindings } from "../scenario/bindings.ts";
import type { DiscrepancyKind } from "../scenario/discrepancy.ts";
import { loadScenario } from "../scenario/load.ts";
import type { CheckResult } from "../scenario/result.ts";
import { playScenario } from "../scenario/run.ts";
import { Stage } from "../scenario/stage.ts";
import { accountOf } from "./account.ts";
import { Aftermath } from "./aftermath.ts";
import type { Move } from "./moves.ts";
import type { Script } from "./script.ts";
import { scenarioOf, scriptOf } from "./script.ts";

export type FailureKind = DiscrepancyKind | "died";

export interface Sighting {
  kind: FailureKind;
  script: Script;
  summary: string;
  /** The invariant's own words, or the timeline of the order at fault. */
  detail: string[];
  output?: string[];
  chapter?: Chapter;
}

export const PLAIN_PAYMENT: Move[] = [{ do: "end", order: 0, outcome: "succeeded" }];

const EVERY_KIND = new Set<DiscrepancyKind>(["lost", "state", "stuck"]);
const LEAST_BRIEF_MS = 150;
const LASTING: FailureKind[] = ["stuck", "invariant", "died"];

export class Player {
  /** Kinds that have been reported, and so are no longer worth a long wait. */
  readonly known = new Set<FailureKind>();
  /** Set once the books are out and can't be put right. */
  areBooksSpoilt = false;
  readonly aftermath: Aftermath;
  readonly #rig: Rig;
  readonly #home: Handler;
  readonly #met = new Set<string>();
  /** The longest that the application has taken to put everything right. */
  #slowestMs = 0;
  #leftBehind: FailureKind[] = [];

  constructor(rig: Rig, home: Handler, lingerMs: number) {
    this.aftermath = new Aftermath(rig, lingerMs);
    this.#rig = rig;
    this.#home = home;
  }

  script(moves: Move[], afterMs = 0): Script {
    const { gateway, settings } = this.#rig;
    return scriptOf(moves, { gateway, repairsByRequest: requestIn(settings.app.repair) !== undefined }, afterMs);
  }

  /** With `seeking`, a kind that has been seen already, nothing is waited on for long. */
  async play(script: Script, seeking?: FailureKind): Promise<Sighting[]> {
    const rig = this.#rig;
    const scenario = loadScenario(
      scenarioOf(script, rig.gateway),
      {},
      { ...rig.settings.simulator, implicitEndpoint: APP_ENDPOINT },
    );
    const kinds = seeking ? EVERY_KIND : new Set([...EVERY_KIND].filter((kind) => this.known.has(kind)));
    const ignoresInvariant = this.areBooksSpoilt || (seeking ? seeking !== "invariant" : this.known.has("invariant"));
    const stage = new Stage(rig, scenario, applicationBindings(this.#home, { mayExec: () => false, strict: false }), {
      brief: { kinds, ms: Math.max(LEAST_BRIEF_MS, 2 * this.#slowestMs) },
      ignoresInvariant,
    });
    const wrong = (await playScenario(stage, this.#met)).find(({ verdict }) => verdict !== "pass");
    if (rig.waiting.wasInterrupted) throw interruption();
    const sightings = wrong ? await this.#sightings(stage, script, wrong) : [];
    if (!wrong) this.#slowestMs = Math.max(this.#slowestMs, stage.reconciled?.waitedMs ?? 0);
    if (!wrong) this.aftermath.note(script, stage.reconciled?.orders ?? []);
    this.#leftBehind = sightings.map(({ kind }) => kind);
    return sightings.map((sighting) => ({ ...sighting, chapter: stage.chapter }));
  }

  /** As a replay will find it: just started, with one payment behind it. False when it no longer starts. */
  async startAfresh(): Promise<boolean> {
    const rig = this.#rig;
    if (!rig.app) return true;
    this.aftermath.forget();
    try {
      await rig.startAfresh({ wipes: true });
    } catch (error) {
      if (codeOf(error) === "app_exited") return false;
      throw error;
    }
    await rig.sendPatiently(this.#home);
    return true;
  }

  /** After a failure, gets the application back to where a plain payment works. False when that can't be done. */
  async recover(seeking?: FailureKind): Promise<boolean> {
    if (this.#leftBehind.length === 0) return true;
    const isLasting = this.#leftBehind.some((kind) => LASTING.includes(kind));
    const control = this.script(PLAIN_PAYMENT);
    if (!isLasting && (await this.play(control, seeking)).length === 0) return true;
    if (!(await this.startAfresh()) || (await this.#rig.whyGone(this.#home))) return false;
    const left = await this.play(control, seeking);
    if (left.some(({ kind }) => kind !== "invariant")) return false;
    this.areBooksSpoilt ||= left.length > 0;
    this.#leftBehind = [];
    return true;
  }

  async #sightings(
    stage: Stage,
    script: Script,
    { handler_lost, message = "", output, timeline = [], line }: CheckResult,
  ): Promise<Sighting[]> {
    const discrepancies = stage.reconciled?.discrepancies ?? [];
    if (!handler_lost && discrepancies.length === 0) throw cannotRun("command_failed", message);
    const stoppedAt = stage.scenario.placed.findIndex(({ path }) => stage.scenario.file.lineOf(path) === line);
    if (stoppedAt < 0) throw cannotRun("handler_unreachable", message);
    const account = await accountOf(stage, { ...script, lines: script.lines.slice(0, stoppedAt + 1) });
    const summary = (what: string) => `${what}: ${account || "no payment had been made"}.`;
    if (handler_lost)
      return [{ kind: "died", script, summary: summary("The application died"), detail: [message], output }];
    return discrepancies.map(({ kind, what, detail }, index) => ({
      kind,
      script,
      summary: summary(what),
      detail: detail ? [detail] : index === 0 ? timeline : [],
    }));
  }
}
