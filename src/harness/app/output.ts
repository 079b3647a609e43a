// What the application prints: its last lines, and those of each request.

import { printable } from "../../shared/text.ts";
import { Tail } from "./tail.ts";

const SHOWN_LINES = 15;
/** PHP's own server says this of every connection, also of those that only look whether it is up. */
const NOISE = /:\d+ (?:Accepted|Closing|Closed without sending a request.*)$/;

/** A long stack trace would push its own message out. */
function lastWithCause(lines: string[]): string[] {
  const [before, last] = [lines.slice(-12 * SHOWN_LINES, -SHOWN_LINES), lines.slice(-SHOWN_LINES)];
  const isCause = (line: string) => /(?:Error|Exception)\b[^:]{0,40}: /.test(line);
  const cause = last.some(isCause) ? undefined : before.findLast(isCause);
  return cause ? [cause, "…", ...last] : last;
}

export class Output {
  /** Whether it has ever printed anything for a request. */
  logsRequests = false;
  #all = new Tail();
  #ofScenario = new Tail();
  #ofRequest: Tail | undefined;

  constructor(private readonly mask: (text: string) => string) {}

  add(chunk: Buffer): void {
    this.logsRequests ||= this.#ofRequest !== undefined;
    for (const tail of [this.#all, this.#ofScenario, this.#ofRequest]) tail?.add(chunk);
  }

  /** For a new process. */
  restart(): void {
    this.#all = new Tail();
    this.endRequest();
  }

  lastLines(): string[] {
    return lastWithCause(this.#linesOf(this.#all));
  }

  beginScenario(): void {
    this.#ofScenario = new Tail();
  }

  scenarioLines(): string[] {
    return lastWithCause(this.#linesOf(this.#ofScenario));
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
