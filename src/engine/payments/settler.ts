// pending ──► succeeded | expired | failed;   expired, failed ──► succeeded, as a late payment

import type { Settlement } from "../../control/requests.ts";
import { conflict, notFound } from "../../shared/errors.ts";
import type { PaymentDetails, PaymentRecord } from "../../shared/payment.ts";
import type { Context } from "../context.ts";
import type { TimedTask } from "../delivery/scheduler.ts";
import type { FanOut } from "./fan-out.ts";

interface Ending extends Settlement {
  /** What the buyer chose and typed at checkout. */
  details?: PaymentDetails;
  currency?: string;
  mayBeLate?: boolean;
  /** Makes no event, for a caller that does the telling itself. */
  isUntold?: boolean;
}

/** Expiries per commit, so that other calls are served in between. */
const EXPIRY_SLICE = 200;

/** Ends pending payments: on request, and when their time runs out. */
export class Settler implements TimedTask {
  dueAt = Infinity;
  readonly #context: Context;
  readonly #fanOut: FanOut;
  #isExpiring = false;

  constructor(context: Context, fanOut: FanOut) {
    this.#context = context;
    this.#fanOut = fanOut;
    this.refresh();
  }

  /** Gives the event's id, if the outcome has one. It is one transaction, so two calls at once make one event. */
  async settle(publicId: string, ending: Ending): Promise<string | undefined> {
    const { store, commits, settings } = this.#context;
    const { outcome = "succeeded" } = ending;
    const eventId = await commits.submit(() => {
      const payment = store.payments.byPublicId(publicId);
      if (!payment) throw notFound(`No payment ${publicId}.`);
      if (payment.status === outcome && !settings.gateway.outcomeTypes[outcome]) return undefined;
      const earlierEvent = payment.status === outcome && store.events.lastIdOf(payment.id);
      if (earlierEvent) return earlierEvent;
      const isLatePayment = ending.mayBeLate && outcome === "succeeded" && payment.status !== "succeeded";
      if (payment.status !== "pending" && !isLatePayment)
        throw conflict("not_pending", `The payment ${publicId} has already ${payment.status}.`);
      return this.#end(payment, ending);
    });
    if (!this.#isExpiring) this.refresh();
    return eventId;
  }

  expireIn(publicId: string, ms: number): void {
    const { store, clock, commits } = this.#context;
    commits.now(
      () => store.payments.setExpiry(publicId, clock.now() + ms),
      () => this.refresh(),
    );
  }

  expect(expiresAt: number): void {
    this.dueAt = Math.min(this.dueAt, expiresAt);
  }

  refresh(): void {
    this.#isExpiring = false;
    this.dueAt = this.#context.store.payments.nextExpiry();
  }

  run(): void {
    if (this.#isExpiring) return;
    this.#isExpiring = true;
    const { store, clock, commits } = this.#context;
    commits.keep({
      write: () => {
        for (const payment of store.payments.overdue(clock.now(), EXPIRY_SLICE))
          this.#end(payment, { outcome: "expired" });
      },
      committed: () => this.refresh(),
    });
  }

  #end(
    payment: PaymentRecord,
    { outcome = "succeeded", amount = payment.amount, currency = payment.currency, details, set, isUntold }: Ending,
  ): string | undefined {
    const now = this.#context.clock.now();
    const paidAt = outcome === "succeeded" ? now : null;
    const ended = {
      ...payment,
      status: outcome,
      amount,
      currency,
      paidAt,
      details: { ...payment.details, ...details },
    };
    this.#context.store.payments.update(ended);
    return isUntold ? undefined : this.#fanOut(ended, outcome, now, set);
  }
}
