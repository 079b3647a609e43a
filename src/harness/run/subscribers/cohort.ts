// Plays many subscribers in rounds. After each round the application is given the time to catch up.

import pMap from "p-map";
import { cannotRun } from "../../../shared/errors.ts";
import { SECOND_MS } from "../../../shared/time.ts";
import { stopwatchMs } from "../../../shared/timers.ts";
import type { Handler } from "../../app/handlers.ts";

import { DEFAULT_EFFECT_MS } from "../../observe/patience.ts";
import type { Reply } from "../../verdict/reply.ts";
import type { TestContext } from "../context.ts";
import { readAccess } from "./access-hook.ts";
import type { Send } from "./mailbox.ts";
import type { Subscriber } from "./subscriber.ts";

/** Few enough for a slow server with one worker to answer in time. */
const EVENTS_AT_ONCE = 4;
const MOST_DEATHS = 3;
/** After this many signups that took effect at once, only the last round of a cohort gets one. */
const PROMPT_SIGNUPS = 3;
const LEAST_PATIENCE_MS = 300;

/** Does something to the application around one round, whose events are sent all at once. */
export type RoundFault = (deliver: (deadlineMs?: number) => Promise<Reply[]>) => Promise<void>;

export interface CohortChoices {
  fault?: RoundFault;
  /** For subscribers who are about to have a charge reversed. */
  look?(subscribers: Subscriber[]): Promise<void>;
}

export class Cohorts {
  /** Makes a subscriber who is sure to get access. Undefined until one has. */
  newSentinel: (() => Subscriber) | undefined;
  /** Set once a sentinel never got access. */
  isStuck = false;
  /** The longest that access has taken after a signup's last answer. */
  delayMs = 0;
  /** Whether it calls the gateway before it answers an event. */
  asksGateway = false;
  #promptSignups = 0;
  #deaths = 0;

  constructor(
    private readonly context: TestContext,
    private readonly home: Handler,
  ) {}

  /** How long a wrong answer is given to become right, once the application has caught up. */
  get patienceMs(): number {
    return (
      this.context.settings.app.effect_timeout ??
      LEAST_PATIENCE_MS + (this.delayMs > 0 ? SECOND_MS + 4 * this.delayMs : 0)
    );
  }

  async play(subscribers: Subscriber[], choices: CohortChoices = {}): Promise<void> {
    await this.#rounds(subscribers, choices, () =>
      this.delayMs === 0 && this.#promptSignups >= PROMPT_SIGNUPS ? undefined : this.#catchUp(),
    );
    await this.#catchUp();
    await this.context.waiting.sleep(this.context.settings.app.settle ?? 0);
  }

  /** Notes how long it took. */
  async getsAccess({ visitor }: Subscriber, withinMs: number): Promise<boolean> {
    const { context } = this;
    const startedAt = stopwatchMs();
    let looks = 0;
    const has = await context.waiting.until(
      async () => ++looks > 0 && (await readAccess(context, visitor)).access,
      withinMs,
    );
    if (has && looks > 1) this.delayMs = Math.max(this.delayMs, stopwatchMs() - startedAt);
    if (looks === 1) this.#promptSignups++;
    return has;
  }

  async #rounds(
    subscribers: Subscriber[],
    { fault, look }: CohortChoices,
    afterEach?: () => Promise<void> | undefined,
  ): Promise<void> {
    let moving = subscribers.map((subscriber) => ({ subscriber, turns: subscriber.live() }));
    const parked: typeof moving = [];
    while (moving.length + parked.length > 0) {
      const [going, looking]: [typeof moving, Subscriber[]] = [[], []];
      // One at a time, since only one clock can be lent.
      for (const each of moving) {
        const { value: turn } = await each.turns.next();
        if (turn) (turn === "fault" ? parked : going).push(each);
        if (turn === "look") looking.push(each.subscriber);
      }
      if (looking.length > 0) await this.#catchUp().then(() => look?.(looking));
      await pMap(going, ({ subscriber }) => subscriber.mailbox.deliver(this.#send()), { concurrency: EVENTS_AT_ONCE });
      if (going.length > 0) await this.#revive(going.map(({ subscriber }) => subscriber));
      moving = going.length > 0 ? going : parked.splice(0);
      const inFault = going.length === 0 ? moving.map(({ subscriber }) => subscriber) : [];
      if (inFault.length > 0) await fault?.((deadlineMs) => this.#deliverAtOnce(inFault, deadlineMs));
      if (moving.length > 0) await afterEach?.();
    }
  }

  #send(deadlineMs?: number, answers?: Reply[]): Send {
    const { sender, traffic } = this.context;
    return async (event, tampering) => {
      const callsBefore = traffic.apiCalls;
      const sent = await sender.send(this.home, event, tampering, deadlineMs);
      this.asksGateway ||= traffic.apiCalls > callsBefore;
      answers?.push(sent.answer);
      return sent;
    };
  }

  async #deliverAtOnce(subscribers: Subscriber[], deadlineMs: number | undefined): Promise<Reply[]> {
    const answers: Reply[] = [];
    await Promise.all(subscribers.map(({ mailbox }) => mailbox.deliver(this.#send(deadlineMs, answers), true)));
    return answers;
  }

  async #revive(subscribers: Subscriber[]): Promise<void> {
    const { faults, waiting, app } = this.context;
    waiting.signal.throwIfAborted();
    const letters = subscribers.flatMap(({ mailbox }) => mailbox.sent.filter(({ sent }) => sent?.answer.error));
    const cut = letters.find(({ sent }) => sent?.answer.error?.code === "connection_reset") ?? letters[0];
    if (!cut && !app?.death) return;
    if (this.#deaths >= MOST_DEATHS || (!app && cut?.sent?.answer.error?.code === "connection_refused"))
      throw cannotRun(
        "handler_unreachable",
        `The handler is lost at a genuine ${cut?.event.type ?? "event"}, or at an event just before it.`,
      );
    const before = faults.supervisor.deaths.length;
    await faults.supervisor.revive(`a genuine ${cut?.event.type ?? "event"}, or of one just before it`);
    this.#deaths += faults.supervisor.deaths.length - before;
  }

  /** One more signup. When that has taken effect, so has what came before it. */
  async #catchUp(): Promise<void> {
    const sentinel = this.isStuck ? undefined : this.newSentinel?.();
    if (!sentinel) return;
    await this.#rounds([sentinel], {});
    if (sentinel.refusal) throw sentinel.refusal;
    this.isStuck = !(await this.getsAccess(sentinel, this.context.settings.app.effect_timeout ?? DEFAULT_EFFECT_MS));
    this.context.internals.ownClocks.forget(sentinel.clockId);
  }
}
