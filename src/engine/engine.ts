import { EventEmitter } from "node:events";
import type { AttemptNotice } from "../control/responses.ts";
import { amendPayment } from "../gateways/model/amend.ts";
import type { RefundHost } from "../gateways/refunds.ts";
import { conflict } from "../shared/errors.ts";
import { clearTimeout, setTimeout } from "../shared/timers.ts";
import type { Mode } from "../shared/vocabulary.ts";
import type { AttemptRecord } from "../store/attempts.ts";
import type { Store } from "../store/store.ts";
import { ClockAdvances } from "./clock/advances.ts";
import { Clock } from "./clock/clock.ts";
import { Commits, closedError } from "./commits.ts";
import type { Context } from "./context.ts";
import { OnDemand } from "./delivery/on-demand.ts";
import { Scheduler } from "./delivery/scheduler.ts";
import { Endpoints } from "./endpoints/endpoints.ts";
import { heldEvents } from "./held-events.ts";
import { CopiedLog } from "./log/copies.ts";
import { DeliveryLog } from "./log/delivery-log.ts";
import { pruneLog } from "./log/prune.ts";
import { summarise } from "./log/summary.ts";
import { Commands } from "./model/commands.ts";
import { ownClocks } from "./model/own-clocks.ts";
import { stateOf } from "./model/state.ts";
import { Timers } from "./model/timers.ts";
import { Writer } from "./model/writer.ts";
import type { Notices } from "./notices.ts";
import { Account } from "./payments/account.ts";
import { ApiFaults } from "./payments/api-fault.ts";
import { Payments } from "./payments/payments.ts";
import { Refunds } from "./payments/refunds.ts";
import type { EngineSettings } from "./settings.ts";

/** The gateway's side, without any HTTP server. It sends nothing until `start`, and owns the store from here on. */
export function createEngine(store: Store, settings: EngineSettings) {
  const notices: Notices = new EventEmitter();
  notices.setMaxListeners(0);
  const clock = new Clock(store.clock.load(), settings);
  const commits = new Commits(store, clock, notices);
  const lentClocks = { all: new Map() };
  const state = stateOf(store, clock, settings, (mode) => endpoints.versionsIn(mode), lentClocks);
  const context: Context = { settings, store, state, clock, commits, notices };
  const scheduler = new Scheduler(context, () => timers.fireDue());
  const endpoints: Endpoints = new Endpoints(context, scheduler);
  const writer = new Writer(context, endpoints, scheduler);
  const timers: Timers = new Timers(context, writer, scheduler);
  const commands = new Commands(context, writer);
  const payments = new Payments(context, commands);
  const log = new DeliveryLog(context, endpoints);
  const advances = new ClockAdvances(context, scheduler);
  const apiFaults = new ApiFaults(context);
  const refunds = new Refunds(context, payments);
  const account = new Account(context);
  const { title, model } = settings.gateway;
  const refundHost: RefundHost = {
    title,
    refunds,
    refundRules: model.refunds,
    amend: (id, decide) => commands.run(amendPayment(id, decide)),
    askProcessor: () => model.processRefund?.(refunds.takeAnswer()) ?? "succeeded",
  };
  let started = false;

  return {
    settings,
    endpoints,
    payments,
    state,
    commands,
    timers,
    ownClocks: ownClocks(context, lentClocks, commands, timers),
    log,
    clock: advances,
    onDemand: new OnDemand(context, endpoints, scheduler, log),
    apiFaults,
    refunds,
    refundHost,
    account,
    copies: new CopiedLog(context, endpoints),
    notices,
    now: () => clock.now(),
    eventBody: store.events.bodyOf,
    holding: heldEvents(context, payments, commands, refundHost),
    storageFailure: () => commits.trouble(),
    noteDamage: (error: unknown) => commits.noteDamage(error),
    prune: (olderThanMs: number) => pruneLog(context, olderThanMs),
    summary: (mode?: Mode, windowMs?: number) => summarise(context, endpoints, log, mode, windowMs),

    /** Calls `listener` for each logged request, until the function that it returns is called. */
    onAttempt(listener: (notice: AttemptNotice) => void): () => void {
      const tell = (deliveryId: number, attempts: AttemptRecord[]) =>
        log.noticesOf(deliveryId, attempts).forEach(listener);
      notices.on("attempts", tell);
      return () => notices.off("attempts", tell);
    },

    start(): void {
      started = true;
      scheduler.start();
    },

    /** `now` is where the main clock starts again. Objects that are kept keep their own clocks, with the timers on those. */
    reset({ now = settings.wallNow(), keepsObjects = false } = {}): void {
      const wall = settings.wallNow();
      const time = { now, wall, speed: clock.speed };
      const interruption = conflict("reset", "The simulator was reset.");
      endpoints.save(
        endpoints.afterReset(),
        () => {
          store.clearHistory();
          if (!keepsObjects) store.clearObjects();
          for (const { id, enabled } of endpoints.list()) if (!enabled) store.spans.start(id, "held", now, null);
          store.clock.save(time);
        },
        () => {
          clock.restart(time);
          advances.cancel(interruption);
          payments.cancelBatches(interruption);
          timers.release();
          apiFaults.clear();
          refunds.answerNextWith("succeeded");
          account.restore();
          scheduler.discardOpenAttempts();
        },
      );
      scheduler.retime();
      notices.emit("reset");
    },

    /** Gives attempts in flight `graceMs` to finish. Those that don't are still due at the next start. */
    async stop(graceMs: number): Promise<void> {
      scheduler.stop();
      advances.close(closedError());
      payments.cancelBatches(closedError());
      const timer = setTimeout(() => scheduler.failWaiters(closedError()), graceMs);
      await scheduler.until(() => !scheduler.hasOpenAttempt(() => true)).catch(() => {});
      clearTimeout(timer);
      // A start that failed leaves the database as it found it.
      if (started) commits.flush();
      commits.close();
      scheduler.discardOpenAttempts();
    },
  };
}

export type Engine = ReturnType<typeof createEngine>;
