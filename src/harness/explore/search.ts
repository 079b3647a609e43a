import { cannotRun, codeOf } from "../../shared/errors.ts";
import { counted } from "../../shared/text.ts";
import { formatSpan, SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { whyGone } from "../app/alive.ts";
import type { Handler } from "../app/handlers.ts";
import { ownOrdersAdvice } from "../app/settings.ts";
import { notTried } from "../audit/needs.ts";
import type { EffectWatcher } from "../observe/effects.ts";
import { imbalance } from "../observe/invariant.ts";
import { SKIPPED_AS_ASKED } from "../report/calls.ts";
import type { TestContext } from "../run/context.ts";
import { replayCommand } from "../run/repeat.ts";
import { warmUp } from "../run/starting.ts";
import { HARMS } from "../verdict/harm.ts";
import { cover } from "./coverage.ts";
import { availableFeatures, type Feature } from "./features.ts";
import { schedules } from "./generate.ts";
import { Investigation } from "./investigation.ts";
import type { LateEffect } from "./late-recheck.ts";
import { disturbs, isSendMove, type Move, ordersOf } from "./moves.ts";
import { concluded, nothingFound } from "./outcome.ts";
import { type Failure, PLAIN_PAYMENT, Player } from "./player.ts";
import type { ExploreResult } from "./result.ts";
import { saveFailure } from "./save.ts";
import { orderIndexOf } from "./script.ts";
import { tour } from "./tour.ts";
import { learnTraits } from "./traits.ts";

export interface SearchChoices {
  seed: number;
  /** It ends at whichever of these two comes first. A failure that is being shrunk is finished. */
  runs?: number;
  /** In place of `runs`, for subscribers. */
  histories?: number;
  forMs?: number;
  shrinkMs: number;
  /** How long after a schedule its orders are read again. */
  lingerMs: number;
  skip: Feature[];
  out: string;
  /** The words that test the project, for a file to follow. */
  command: string;
  /** Set when checks have gone before. They have shown a plain payment to work, and the search begins with the tour. */
  after?: { isDamaged: boolean };
  /** Ends at the first failure. */
  bail: boolean;
}

/** How many schedules before a failure are tried as its cause. */
const LOOK_BACK = 3;
const AT_ONCE_IN_TOUR = 8;
const LATE_MARGIN_MS = 2 * SECOND_MS;

class Search {
  readonly result: ExploreResult;
  readonly #player: Player;
  /** The ways in which it may end the application. */
  #endings: Move[] = [];
  readonly #startedAt = stopwatchMs();

  constructor(
    private readonly context: TestContext,
    private readonly home: Handler,
    private readonly choices: SearchChoices,
  ) {
    this.#player = new Player(context, home, choices.lingerMs);
    this.result = nothingFound(choices.seed);
  }

  get elapsedMs(): number {
    return Math.round(stopwatchMs() - this.#startedAt);
  }

  /** An application that dies between two schedules fails whichever hook comes next. */
  async run(watcher: EffectWatcher): Promise<void> {
    const [context, player, result] = [this.context, this.#player, this.result];
    try {
      await this.#search(watcher);
    } catch (error) {
      const mayBeItsDeath =
        context.app?.isStarted &&
        ["command_failed", "command_output", "handler_unreachable"].includes(codeOf(error) ?? "");
      const how = mayBeItsDeath && (await whyGone(context, this.home));
      if (!how) throw error;
      result.stopped = "The application died between two schedules, so the search ended.";
      if (result.failures.some(({ kind }) => kind === "died")) return;
      const told = { summary: `The application died: ${how}.`, detail: [], output: context.app?.lastLines() };
      this.#report(
        new Investigation({ kind: "died", script: player.script(PLAIN_PAYMENT), ...told }, player, 0, () => {}),
      );
    }
  }

  async #search(watcher: EffectWatcher): Promise<void> {
    const [context, player, result] = [this.context, this.#player, this.result];
    const { seed, forMs = Infinity, skip, bail } = this.choices;
    if (!(await this.#open())) return;
    const traits = await learnTraits(context, this.home, watcher, {
      restart: !skip.includes("kills") || !skip.includes("restarts"),
      break: !skip.includes("outages"),
    });
    const { usable, untried } = availableFeatures(context, traits, skip);
    this.#endings = (["restart", "kill"] as const)
      .filter((each) => usable.includes(`${each}s`))
      .map((each) => ({ do: each }));
    result.not_tried.push(...untried, ...skip.map((id) => ({ id, needs: "no --skip", how: SKIPPED_AS_ASKED })));
    if (!watcher.knowsPaidState) result.not_tried.push(notTried("states", ["state"], context.settings));
    if (!context.settings.app.invariant && !context.learning?.probe.canSee)
      result.not_tried.push(notTried("invariant", ["invariant"], context.settings));

    const earlier: Move[][] = [];
    const giveUpAt = stopwatchMs() + forMs;
    for (const moves of this.#schedules(usable)) {
      const found = counted(result.failures.length, "failure");
      context.settings.onProgress?.(`Search: ${counted(result.runs, "schedule")}, ${found}, seed ${seed}`);
      const script = player.script(moves);
      const failures = await player.play(script);
      cover(result.covered, script);
      result.runs++;
      for (const failure of failures) if (!player.known.has(failure.kind)) await this.#investigate(failure, earlier);
      if (failures.length === 0) await this.#reportLate(await player.lateRecheck.look());
      if (stopwatchMs() >= giveUpAt || (bail && result.failures.length > 0)) break;
      if (!(await player.recover())) {
        result.stopped = "After that failure the application no longer took a plain payment, so the search ended.";
        break;
      }
      if (earlier.push(script.moves) > LOOK_BACK) earlier.shift();
    }
    const isExplained = bail && result.failures.some(({ reproduced }) => reproduced > 0);
    if (!result.stopped && !isExplained && !context.app?.death)
      await this.#reportLate(await player.lateRecheck.lookAtLast());
    if (player.areBooksSpoilt)
      result.not_tried.push({
        id: "invariant",
        needs: "balanced books",
        how: "Once the books were out they stayed out, so it wasn't checked again. Keep the application's data under $HOOKLADDER_TMP, which Hookladder can empty.",
      });
  }

  *#schedules(usable: Feature[]): Generator<Move[]> {
    const [{ gateway, settings, pace }, { seed, runs = Infinity, after }] = [this.context, this.choices];
    const ladderMs = settings.simulator.ladder ?? gateway.delivery.ladderMs;
    if (after) yield tour(gateway, ladderMs, usable, pace.isSlow ? pace.width : AT_ONCE_IN_TOUR);
    const drawn = schedules(seed, gateway, usable);
    for (let count = 0; count < runs; count++) yield drawn.next().value;
  }

  /** Shows that an application which nothing has been done to passes. False when there is no point in going on. */
  async #open(): Promise<boolean> {
    const [context, player] = [this.context, this.#player];
    const { after } = this.choices;
    context.settings.onProgress?.("Search: a plain payment first");
    if (after) {
      await context.faults.heal();
      if (!after.isDamaged && !(await imbalance(context))) return true;
      await player.startAfresh();
      player.areBooksSpoilt = (await imbalance(context)) !== undefined;
    }
    const isOutAlready = !after && (await imbalance(context)) !== undefined;
    const [failure] = await player.play(player.script(PLAIN_PAYMENT));
    if (!failure) return true;
    const isBooks = failure.kind === "invariant";
    const told =
      isBooks && isOutAlready
        ? {
            summary: "The invariant doesn't hold even before any payment.",
            script: player.script([]),
            detail: [...failure.detail, "If an earlier run left the books so, reset the application's data."],
          }
        : { summary: failure.summary.replace("A later genuine", "A plain") };
    const investigation = new Investigation({ ...failure, ...told }, player, 0, () => {});
    this.#report(Object.assign(investigation, { isSmallest: true }));
    if (isBooks) return player.recover();
    this.result.stopped = `Even a plain payment goes wrong, so nothing was searched. "${this.choices.command} --only genuine" looks for the cause.${ownOrdersAdvice(context.settings)}`;
    return false;
  }

  #investigation(failure: Failure): Investigation {
    return new Investigation(failure, this.#player, this.choices.shrinkMs, (doing) =>
      this.context.settings.onProgress?.(doing),
    );
  }

  async #investigate(failure: Failure, earlier: Move[][]): Promise<void> {
    const investigation = this.#investigation(failure);
    // Each play would wait for the worker again, to show a fault that a check has named already.
    if (failure.followsFrom && this.context.effects?.workMs) return this.#report(investigation);
    await investigation.run(earlier).finally(() => this.#report(investigation));
  }

  /** It takes the place of a failure of its kind that never showed again, which it probably explains. */
  async #reportLate(late: LateEffect | undefined): Promise<void> {
    const [player, { failures }] = [this.#player, this.result];
    if (!late || failures.some(({ kind, reproduced }) => kind === late.mismatch.kind && reproduced > 0)) return;
    const {
      script: { moves },
      mismatch: { kind, what, order },
      afterMs,
    } = late;
    // What it waited for may have been a later schedule's restart, and not the time.
    for (const ending of this.#endings) {
      const failures = (await player.recover(kind))
        ? await player.play(player.script([...moves, { do: "recover" }, ending]), kind)
        : [];
      const failure = failures.find((each) => each.kind === kind);
      if (failure) return this.#investigate(failure, []);
    }
    const waitMs = afterMs + LATE_MARGIN_MS;
    const number = ordersOf(moves)[orderIndexOf(order?.name ?? "")];
    const own = moves.filter(
      (move) => !("order" in move) || move.order === number || (isSendMove(move) && disturbs(move)),
    );
    const script = player.script(moves, waitMs);
    const investigation = this.#investigation({
      kind,
      script,
      summary: `${what}, up to ${formatSpan(afterMs)} after its schedule had ended.`,
      detail: [],
    });
    await investigation.tryOnly([player.script(own, waitMs), script]).finally(() => {
      investigation.best.detail.push(
        `It shows only after a wait of up to ${formatSpan(afterMs)}, as when a job's lease runs out.`,
      );
      this.#report(investigation);
    });
  }

  #report(investigation: Investigation): void {
    const { out, seed, command } = this.choices;
    const {
      best: { kind, summary, script, detail, output, timeline, followsFrom },
      reproduced,
      repeats,
      isSmallest: minimal,
    } = investigation;
    const file = saveFailure(out, seed, investigation, this.context.gateway);
    const replay = replayCommand(command, file);
    this.#player.known.add(kind);
    this.context.settings.journal?.keep(`search:${kind}`, timeline);
    this.result.failures = this.result.failures.filter((each) => each.kind !== kind);
    this.result.failures.push({
      kind,
      summary,
      file,
      steps: script.lines.length,
      reproduced,
      repeats,
      minimal,
      replay,
      ...HARMS[kind],
      follows_from: followsFrom,
      detail,
      ...(output && { output }),
      after_ms: this.elapsedMs,
    });
  }
}

export async function search(context: TestContext, choices: SearchChoices): Promise<ExploreResult> {
  const [{ home }, { learning }] = [context.handlers, context];
  if (!home) throw new Error("A search needs a handler.");
  if (learning) await warmUp(context, home);
  const { effects } = context;
  if (!effects)
    throw cannotRun(
      "probe_useless",
      learning?.failure?.what ??
        `A plain payment wasn't taken, so nothing could be learned. "${choices.command} --only genuine" looks for the cause.`,
    );
  const searching = new Search(context, home, choices);
  return { ...(await concluded(context, searching.result, searching.run(effects))), duration_ms: searching.elapsedMs };
}
