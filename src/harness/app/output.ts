// What the application prints: its last lines, and those of each request.

import { printable } from "../../shared/text.ts";
import { Tail } from "./tail.ts";

const SHOWN_LINES = 15;
/** PHP's own server says this of every connection, also of those that only look whether it is up. */
const NOISE = /:\d+ (?:Accepted|Closing|Closed without sending a request.*)$/;

export class Output {
  #all = new Tail();
  #ofScenario = new Tail();
  #ofRequest: Tail | undefined;

  constructor(private readonly mask: (text: string) => string) {}

  add(chunk: Buffer): void {
    for (const tail of [this.#all, this.#ofScenario, this.#ofRequest]) tail?.add(chunk);
  }

  /** For a new process. */
  restart(): void {
    this.#all = new Tail();
    this.endRequest();
  }

  lastLines(): string[] {
    return this.#linesOf(this.#all).slice(-SHOWN_LINES);
  }

  beginScenario(): void {
    this.#ofScenario = new Tail();
  }

  scenarioLines(): string[] {
    return this.#linesOf(this.#ofScenario).slice(-SHOWN_LINES);
  }

  /**
   * Gives a way to read what is printed from now until the next request or hook. Requests that overlap can't be told
   * apart, so they share their lines.
   */
  beginRequest(overlaps: boolean): () => string[] {
    const tail = (overlaps && this.#ofRequest) || new Tail();
    this.#ofRequest = tail;
    return () => {
      const lines = this.#linesOf(tail);
      // One runtime begins a stack trace with its message, and another ends with it.
      return lines.length > SHOWN_LINES ? [...lines.slice(0, 9), "…", ...lines.slice(-5)] : lines;
    };
  }

  endRequest(): void {
    this.#ofRequest = undefined;
  }

  #linesOf(tail: Tail): string[] {
    return tail
      .lines(Infinity)
      .filter((line) => !NOISE.test(line))
      .map((line) => printable(this.mask(line), 300));
  }
}
