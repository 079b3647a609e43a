import type { GatewayEvent } from "../../gateways/event.ts";
import type { ObjectWrite, PaymentWrite, Write } from "../../gateways/model/command.ts";
import { PAYMENT_KIND } from "../../shared/objects.ts";
import type { PaymentDetails } from "../../shared/payment.ts";
import type { NewEvent } from "../../store/events.ts";
import { newJob } from "../../store/queue.ts";
import type { Context } from "../context.ts";
import type { Scheduler } from "../delivery/scheduler.ts";
import type { Endpoints } from "../endpoints/endpoints.ts";

type Subject = Pick<NewEvent, "mode" | "paymentId" | "objectId"> & Pick<PaymentDetails, "notify">;

/** Stores what a command or a timer has decided, inside the caller's transaction, and fans its events out. */
export class Writer {
  constructor(
    private readonly context: Context,
    private readonly endpoints: Endpoints,
    private readonly scheduler: Scheduler,
  ) {}

  /** `now` is on the main clock, which every delivery is on. Gives the row of a payment that it wrote, if any. */
  write(writes: Write[], now: number): number | null {
    let paymentId: number | null = null;
    for (const write of writes) {
      if ("payment" in write) paymentId = this.#payment(write, now);
      else if ("object" in write) this.#object(write, now);
      else this.context.store.clock.setTimeOn(write.newClock.id, write.newClock.now);
    }
    return paymentId;
  }

  #payment({ payment, refund, withdraws, events = [], timers }: PaymentWrite, now: number): number {
    const { store } = this.context;
    const paymentId = payment.id ?? store.payments.insert(payment);
    if (payment.id !== undefined) store.payments.update(paymentId, payment);
    if (refund) store.refunds.save(refund, paymentId);
    if (withdraws) store.queue.withdraw(paymentId, now);
    if (timers) store.timers.change(PAYMENT_KIND, payment.publicId, null, timers);
    this.#fanOut({ paymentId, mode: payment.mode, notify: payment.details.notify }, events, now);
    return paymentId;
  }

  #object({ object, events = [], timers }: ObjectWrite, now: number): void {
    const { store } = this.context;
    store.objects.save(object);
    if (timers) store.timers.change(object.kind, object.id, object.clockId, timers);
    this.#fanOut({ paymentId: null, objectId: object.id, mode: object.mode }, events, now);
  }

  #fanOut({ paymentId, objectId, mode, notify }: Subject, events: GatewayEvent[], at: number): void {
    const { store, settings, commits } = this.context;
    for (const { id, type, payload, context, laterMs = 0 } of events) {
      const subscribers = this.endpoints.subscribers(mode, type, notify);
      const [body, dueAt] = [settings.gateway.format.encode(payload), at + laterMs];
      const stored = { publicId: id, paymentId, objectId, type, mode, body, context, at, dueAt };
      const firstId = store.events.insertWithCopies(stored, subscribers) - subscribers.length + 1;
      const event = { id, type, body, context: context ?? null };
      commits.whenCommitted(() => {
        for (const [index, endpoint] of subscribers.entries())
          this.scheduler.laneOf(endpoint).offer(newJob(firstId + index, event, dueAt));
      });
    }
  }
}
