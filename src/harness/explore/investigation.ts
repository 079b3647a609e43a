// From a failure as it was first seen to the smallest schedule that shows it on an application that has just started.

import { counted } from "../../shared/text.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { joined, type Move } from "./moves.ts";
import type { Failure, Player } from "./player.ts";
import type { Script } from "./script.ts";
import { shrink } from "./shrink.ts";

const REPEATS = { steady: 5, flaky: 20, withinMs: 10 * SECOND_MS };
const TRIES = { first: 6, flaky: 4, afresh: 2 };

export class Investigation {
  /** The smallest so far, so there is one to report however the investigation ends. */
  best: Failure;
  isSmallest = false;
  reproduced = 0;
  repeats = 0;
  /** The repeat in which it first showed. That is a late one when it takes several plays to build up. */
  firstShownIn = 0;
  /** Set when the application could not be got back into a sound state. */
  isStranded = false;

  constructor(
    private readonly first: Failure,
    private readonly player: Player,
    private readonly budgetMs: number,
    private readonly onProgress: (doing: string) => void,
  ) {
    this.best = first;
  }

  /** `earlier` are the schedules that came just before, which may have left what it needs. */
  async run(earlier: Move[][]): Promise<void> {
    const { script } = this.first;
    this.onProgress("Playing a failure again");
    const isSteady = (await this.#shows(script, 1)) && (await this.#shows(script, 1));
    if (isSteady || (await this.#shows(script, TRIES.first))) {
      await this.#shrink(isSteady ? 1 : TRIES.flaky, false);
      await this.#repeat();
    }
    // Either it needs what an earlier schedule left, or the quick shrinking has leant on that.
    for (const moves of [script.moves, joined([...earlier, script.moves])]) {
      if (this.reproduced > 0 || this.#isBlocked) break;
      if (!(await this.#shows(this.player.script(moves), TRIES.afresh, true))) continue;
      await this.#shrink(1, true);
      await this.#repeat();
    }
    if (this.reproduced > 0) return;
    this.best = this.first;
    this.isSmallest = false;
    if (this.repeats === 0) await this.#repeat();
  }

  /** For a failure that shows only after a long wait, which leaves time for a few plays and no real shrinking. */
  async tryOnly(scripts: Script[]): Promise<void> {
    for (const script of scripts) {
      this.onProgress("Repeating a failure that shows late");
      const shows = await this.#shows(script, 1, true);
      Object.assign(this, { repeats: 1, reproduced: Number(shows) });
      if (shows) return;
    }
  }

  get #isBlocked(): boolean {
    return this.isStranded || (this.first.kind === "invariant" && this.player.areBooksSpoilt);
  }

  async #shows(script: Script, tries: number, isAfresh = false): Promise<boolean> {
    const { kind } = this.first;
    for (let left = tries; left > 0 && !this.#isBlocked; left--) {
      this.isStranded = !(await this.player.recover(kind)) || (isAfresh && !(await this.player.startAfresh()));
      if (this.#isBlocked) break;
      const failure = (await this.player.play(script, kind)).find((each) => each.kind === kind);
      if (!failure) continue;
      this.best = failure;
      return true;
    }
    return false;
  }

  async #shrink(tries: number, isAfresh: boolean): Promise<void> {
    const giveUpAt = stopwatchMs() + this.budgetMs;
    const ended = await shrink(this.best.script, {
      scriptOf: (moves) => this.player.script(moves),
      isOver: () => this.#isBlocked || stopwatchMs() >= giveUpAt,
      fails: (script) => {
        this.onProgress(`Shrinking a failure: ${counted(this.best.script.lines.length, "step")}`);
        return this.#shows(script, tries, isAfresh);
      },
    });
    this.isSmallest = ended && !this.#isBlocked;
  }

  /** Just as a file with `repeat` is played: one start, and then play after play. */
  async #repeat(): Promise<void> {
    const giveUpAt = stopwatchMs() + REPEATS.withinMs;
    Object.assign(this, { reproduced: 0, repeats: 0 });
    while (this.repeats < (this.reproduced === this.repeats ? REPEATS.steady : REPEATS.flaky)) {
      if (this.repeats >= REPEATS.steady && stopwatchMs() >= giveUpAt) return;
      this.onProgress(`Repeating a failure: ${this.reproduced} of ${this.repeats}`);
      const shows = await this.#shows(this.best.script, 1, this.repeats === 0);
      if (this.#isBlocked) return;
      this.repeats++;
      if (shows && this.reproduced++ === 0) this.firstShownIn = this.repeats;
    }
  }
}
