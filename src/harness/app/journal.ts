// What happened to the application, in order, for the timelines of an HTML report.

import { stripVTControlCharacters } from "node:util";
import type { Happening, LoggedRequest, Moment, Timeline } from "../../control/report.ts";
import type { Probed } from "../../shared/config/app.ts";
import { mapLeaves } from "../../shared/paths.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import type { Answer } from "../../transport/answer.ts";
import { effectsOf, type Reading } from "../verdict/judge.ts";
import { Masker } from "./masker.ts";

type Timing = Pick<Answer, "startedAt" | "endedAt">;

const KEPT_MOMENTS = 500;
const KEPT_CHARACTERS = 8000;

export class Journal {
  /** Those that a report may ask for, by `audit:ID`, `scenario:INDEX` or `search:KIND`. */
  readonly kept = new Map<string, Timeline>();
  readonly masker = new Masker();
  /** An order is often counted long after its own check has ended. */
  readonly #orders = new Map<string, { timeline: Timeline; lastRead?: string }>();
  readonly #decoder = new TextDecoder();
  #unfinishedLine = "";
  #current: Timeline | undefined;

  begin(): Timeline {
    this.#current = { moments: [], dropped: 0, names: new Map() };
    return this.#current;
  }

  end(): void {
    this.#current = undefined;
    this.#orders.clear();
  }

  keep(key: string, timeline: Timeline | undefined): void {
    if (timeline) this.kept.set(key, timeline);
  }

  masked<T>(tree: T, mostCharacters = Infinity): T {
    return mapLeaves(tree, (leaf) => {
      if (typeof leaf !== "string") return leaf;
      const text = this.masker.masked(leaf);
      return text.length > mostCharacters ? `${text.slice(0, mostCharacters)}… (cut short)` : text;
    }) as T;
  }

  note(kind: Extract<Happening, { text: string }>["kind"], text: string): void {
    this.#add(this.#current, { kind, text, at: stopwatchMs() });
  }

  /** Takes whole lines only, so that no secret is cut in two. */
  noteOutput(chunk: Buffer): void {
    const text = this.#unfinishedLine + this.#decoder.decode(chunk, { stream: true });
    const end = text.length > KEPT_CHARACTERS && !text.includes("\n") ? text.length : text.lastIndexOf("\n") + 1;
    this.#unfinishedLine = text.slice(end);
    if (end === 0) return;
    const [lines, last] = [
      this.masker.mask(stripVTControlCharacters(text.slice(0, end))),
      this.#current?.moments.at(-1),
    ];
    if (last?.kind === "output") last.text = (last.text + lines).slice(-KEPT_CHARACTERS);
    else this.note("output", lines.slice(-KEPT_CHARACTERS));
  }

  /** Gives a function that marks it as the one that did harm. */
  noteRequest(
    request: LoggedRequest,
    { endedAt = stopwatchMs(), startedAt = endedAt }: Timing,
    timeline = this.#current,
  ): (harm: string) => void {
    if (timeline && request.order) this.#orders.set(request.order, { timeline });
    const moment = this.#add(timeline, { kind: "request", ...request, at: startedAt, endedAt });
    return (harm) => {
      if (moment) moment.harm = this.masked(harm);
    };
  }

  /** Only of an order that a request was about, and only if it says something new. */
  noteReading({ external_id, payment_id }: Probed, seen: Reading): void {
    const reading = { effects: effectsOf(seen), state: seen.state };
    const order = external_id || payment_id;
    const known = this.#orders.get(order);
    if (!known || known.lastRead === JSON.stringify(reading)) return;
    known.lastRead = JSON.stringify(reading);
    this.#add(known.timeline, { kind: "effects", order, reading, at: stopwatchMs() });
  }

  #add(timeline: Timeline | undefined, given: Moment): Moment | undefined {
    if (!timeline) return undefined;
    const moment = this.masked(given, KEPT_CHARACTERS + 1);
    timeline.dropped += timeline.moments.splice(0, timeline.moments.push(moment) - KEPT_MOMENTS).length;
    return moment;
  }
}
