// pending ──► succeeded | expired | failed | canceled;   any of the last three ──► succeeded, as a late payment

import type { Settlement } from "../../control/requests.ts";
import type { Amendment } from "../../gateways/event.ts";
import { gatewayFor } from "../../gateways/gateway.ts";
import { badInput, conflict, notFound } from "../../shared/errors.ts";
import type { PaymentDetails, PaymentRecord, Refund, StoredPayment } from "../../shared/payment.ts";
import type { Context } from "../context.ts";
import type { TimedTask } from "../delivery/scheduler.ts";
import type { FanOut } from "./fan-out.ts";

interface Ending extends Settlement {
  /** What the buyer chose and typed at checkout. */
  details?: PaymentDetails;
  currency?: string;
  mayBeLate?: boolean;
  /** The buyer tries a failed payment again, if the gateway lets them. */
  isAnotherTry?: boolean;
  /** Makes no event, for a caller that does the telling itself. */
  isUntold?: boolean;
}

const notPending = ({ publicId, status }: PaymentRecord) =>
  conflict("not_pending", `The payment ${publicId} has already ${status === "canceled" ? "been canceled" : status}.`);

/** Expiries per commit, so that other calls are served in between. */
const EXPIRY_SLICE = 200;

const withRefund = (refunds: Refund[] = [], refund: Refund) =>
  refunds.some(({ id }) => id === refund.id)
    ? refunds.map((each) => (each.id === refund.id ? refund : each))
    : [...refunds, refund];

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
      if (ending.isAnotherTry && this.#nextTry(payment)) return this.#end(payment, ending);
      if (payment.status === outcome && !gatewayFor(settings.gateway, payment.details).model.outcomeTypes[outcome])
        return undefined;
      const earlierEvent = payment.status === outcome && store.events.lastIdOf(payment.id);
      if (earlierEvent) return earlierEvent;
      const isLatePayment = ending.mayBeLate && outcome === "succeeded" && payment.status !== "succeeded";
      if (payment.status !== "pending" && !isLatePayment) throw notPending(payment);
      return this.#end(payment, ending);
    });
    if (!this.#isExpiring) this.refresh();
    return eventId;
  }

  /** Any other change, with its events, in one transaction. */
  async amend(publicId: string, decide: (payment: StoredPayment, now: number) => Amendment): Promise<StoredPayment> {
    const { store, commits, clock } = this.#context;
    const amended = await commits.submit(() => {
      const [payment, now] = [store.payments.byPublicId(publicId), clock.now()];
      if (!payment) throw notFound(`No payment ${publicId}.`);
      const { status = payment.status, details, refund, events, withdraws } = decide(payment, now);
      const paidAt = status === "succeeded" ? (payment.paidAt ?? now) : payment.paidAt;
      const changed = { ...payment, status, paidAt, details: { ...payment.details, ...details } };
      if (refund) {
        changed.details.refunds = withRefund(payment.details.refunds, refund);
        store.refunds.save(refund, payment.id);
      }
      store.payments.update(changed);
      if (withdraws) store.queue.withdraw(payment.id, now);
      this.#fanOut.store(changed, events?.(changed, now) ?? [], now);
      if (status === "pending") this.expect(payment.expiresAt);
      return changed;
    });
    if (!this.#isExpiring) this.refresh();
    return amended;
  }

  async cancel(publicId: string): Promise<StoredPayment> {
    const { model, title } = this.#context.settings.gateway;
    if (!model.cancelsUntold) throw badInput(`A payment of ${title} can't be canceled from here.`, "not_simulated");
    return this.amend(publicId, (payment) => {
      if (payment.status !== "pending" && payment.status !== "canceled") throw notPending(payment);
      return { status: "canceled" };
    });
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

  #nextTry(payment: PaymentRecord): PaymentDetails | undefined {
    return payment.status === "failed" ? this.#context.settings.gateway.model.nextTry?.(payment) : undefined;
  }

  #end(
    payment: PaymentRecord,
    {
      outcome = "succeeded",
      amount = payment.amount,
      currency = payment.currency,
      details,
      method,
      set,
      isUntold,
    }: Ending,
  ): string | undefined {
    const now = this.#context.clock.now();
    const paidAt = outcome === "succeeded" ? now : null;
    const ended = {
      ...payment,
      status: outcome,
      amount,
      currency,
      paidAt,
      details: { ...payment.details, ...this.#nextTry(payment), ...details, ...(method && { method }) },
    };
    this.#context.store.payments.update(ended);
    return isUntold ? undefined : this.#fanOut.outcome(ended, outcome, now, set);
  }
}
