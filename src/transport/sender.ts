import type { HookladderError } from "../shared/errors.ts";
import type { Target } from "../shared/target.ts";
import { areTimersFaked, stopwatchMs } from "../shared/timers.ts";
import type { Answer } from "./answer.ts";
import { Connection, type OutgoingRequest, type TransportSettings } from "./connection.ts";
import { OWN_TROUBLE } from "./failures.ts";
import { followRedirects } from "./redirects.ts";
import { SocketLimiter } from "./socket-limiter.ts";

/** This many answers with no quiet spell between them make a burst. */
const BURST_ANSWERS = 20;
const QUIET_MS = 1000;

/**
 * Sends requests to one URL. A deadline starts only when its request leaves.
 *
 * A reused socket can be closed by the handler just as a request leaves, which looks like the handler's failure.
 * So each request gets a new socket, as attempts that are minutes apart would, and only a burst reuses them.
 */
export class Sender {
  readonly #socketLimiter: SocketLimiter;
  readonly #idle: Connection[] = [];
  readonly #busy = new Set<Connection>();
  #answersInBurst = 0;
  #lastAnswerAt = 0;
  #closesEarly = false;

  constructor(
    readonly target: Target,
    private readonly settings: TransportSettings,
    onStarved?: (error: HookladderError) => void,
  ) {
    // By then every other request has ended, so what is still lacking won't come from waiting.
    this.#socketLimiter = new SocketLimiter(settings.deadlineMs + QUIET_MS, onStarved);
  }

  send(request: OutgoingRequest, done: (answer: Answer) => void): void {
    const start = () =>
      this.#sendNow(request, (answer) => {
        if (answer.error?.code === OWN_TROUBLE) return this.#socketLimiter.putBack(start, answer.error);
        this.#socketLimiter.giveBack();
        done(answer);
      });
    this.#socketLimiter.take(start);
  }

  #sendNow(request: OutgoingRequest, done: (answer: Answer) => void): void {
    if (stopwatchMs() - this.#lastAnswerAt > QUIET_MS) this.#answersInBurst = 0;
    // undici waits on the global setImmediate before it reuses a socket, and a faked one never fires.
    const isBurst = this.#answersInBurst >= BURST_ANSWERS && !this.settings.neverReuses;
    const keepOpen = isBurst && !this.#closesEarly && !areTimersFaked();
    const connection = (keepOpen && this.#idle.pop()) || new Connection(this.target, this.settings);
    this.#busy.add(connection);
    connection.send(request, keepOpen, (answer) => {
      this.#busy.delete(connection);
      this.#lastAnswerAt = stopwatchMs();
      if (answer.error?.code === "stale_connection") this.#closesEarly = true;
      if (!answer.error) {
        this.#answersInBurst++;
        if (keepOpen) this.#idle.push(connection);
        else process.nextTick(() => connection.destroy());
      }
      if (answer.location === null || !this.settings.redirects) return done(answer);
      void followRedirects({ target: this.target, answer }, this.settings, (next) => this.#sendOn(next, request)).then(
        done,
      );
    });
  }

  async #sendOn(target: Target, request: OutgoingRequest): Promise<Answer> {
    const connection = new Connection(target, this.settings);
    this.#busy.add(connection);
    const answer = await new Promise<Answer>((resolve) => connection.send(request, false, resolve));
    this.#busy.delete(connection);
    connection.destroy();
    return answer;
  }

  request(request: OutgoingRequest): Promise<Answer> {
    return new Promise((resolve) => this.send(request, resolve));
  }

  /** Cuts every request in flight. The sender stays usable. */
  abort(): void {
    this.#socketLimiter.dropWaiting();
    for (const connection of [...this.#idle.splice(0), ...this.#busy]) connection.destroy();
  }
}
