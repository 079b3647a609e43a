import { messageOf } from "../shared/errors.ts";
import { clearTimeout, nextTurn, setTimeout } from "../shared/timers.ts";
import type { PaidEvent } from "./events.ts";
import type { Inbox } from "./inbox.ts";

export interface WorkSettings {
  /** Work outside the database, such as shipping. A crash can repeat it, so key it on the event's id. */
  work?(event: PaidEvent): Promise<void>;
  retryGapsMs?: number[];
  /** Hears how each try ended. */
  onOutcome?(event: PaidEvent, error: string | undefined): void;
}

/** Once an event is acknowledged the provider never sends it again, so the retries have to be our own. */
export function createWorker(inbox: Inbox, { work, onOutcome, retryGapsMs = [1000, 5000, 30_000] }: WorkSettings) {
  let running = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;

  async function tryOnce(event: PaidEvent, tries: number): Promise<void> {
    try {
      // A payment for an order that we don't know is booked as it is. A shop would ignore it.
      const due = inbox.amountDue(event.data.external_id ?? null) ?? event.data.amount;
      if (event.data.amount !== due) throw new Error(`${event.data.amount} was paid, but ${due} is due`);
      await work?.(event);
      inbox.fulfil(event);
      onOutcome?.(event, undefined);
    } catch (error) {
      const gap = retryGapsMs[tries];
      inbox.fail(event.id, messageOf(error), gap === undefined ? undefined : Date.now() + gap);
      onOutcome?.(event, messageOf(error));
    }
  }

  async function workOff(): Promise<void> {
    await nextTurn();
    clearTimeout(timer);
    while (!stopped) {
      const next = inbox.nextWaiting();
      if (!next) return;
      if (next.dueAt > Date.now()) {
        timer = setTimeout(wake, next.dueAt - Date.now());
        return;
      }
      await tryOnce(next.event, next.tries);
    }
  }

  function wake(): void {
    running = running.then(workOff);
  }

  return {
    wake,
    /** Resolves when all that is due has been tried. */
    idle: () => running,
    stop(): Promise<void> {
      stopped = true;
      clearTimeout(timer);
      return running;
    },
  };
}
