import { messageOf } from "../shared/errors.ts";
import { clearTimeout, nextTurn, setTimeout } from "../shared/timers.ts";
import type { Mode } from "../shared/vocabulary.ts";
import type { PaidEvent } from "./events.ts";
import type { Inbox } from "./inbox.ts";

export interface WorkSettings {
  /** Work outside the database, such as shipping. A crash can repeat it, so key it on the event's id. */
  work?(event: PaidEvent): Promise<void>;
  retryGapsMs?: number[];
  /** That of its own orders. */
  mode?: Mode;
  /** Hears how each try ended. */
  onOutcome?(event: PaidEvent, error: string | undefined): void;
}

/** Once an event is acknowledged the provider never sends it again, so the retries have to be our own. */
export function createWorker(
  inbox: Inbox,
  { work, onOutcome, mode = "test", retryGapsMs = [1000, 5000, 30_000] }: WorkSettings,
) {
  let running = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;

  async function tryOnce(event: PaidEvent, tries: number): Promise<void> {
    try {
      const { payment_request_id, external_id = null, amount } = event.data;
      // A payment for an order that we don't know is booked as it is. A shop would ignore it.
      const due = inbox.amountDue(external_id);
      if (due !== undefined && amount !== due) throw new Error(`${amount} was paid, but ${due} is due`);
      if (due !== undefined && Boolean(event.livemode) !== (mode === "live"))
        throw new Error(`the order is in ${mode} mode, and the payment isn't`);
      // The same news may come under another event id, and an order may be paid twice.
      const fulfilments =
        due === undefined
          ? inbox.fulfilmentsBy("payment_id", payment_request_id)
          : inbox.fulfilmentsBy("external_id", external_id ?? "");
      if (fulfilments > 0) return inbox.dismiss(event.id);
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
