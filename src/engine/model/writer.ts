import type { GatewayEvent } from "../../gateways/event.ts";
import type { EventWrite, ObjectWrite, PaymentWrite, Write } from "../../gateways/model/command.ts";
import { PAYMENT_KIND } from "../../shared/objects.ts";
import type { PaymentDetails } from "../../shared/payment.ts";
import type { EndpointRecord } from "../../store/endpoints.ts";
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
      else if ("events" in write) this.#events(write, now);
      else if ("warning" in write) this.context.notices.emit("warning", write.warning);
      else if ("oldClock" in write) this.context.store.clock.remove(write.oldClock);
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

  #events({ mode, objectId, paymentId, clockId, events }: EventWrite, now: number): void {
    const { state, commits } = this.context;
    const own = state.ownClock(clockId ?? state.lentClock() ?? "");
    if (own) {
      for (const event of events) commits.whenCommitted(() => own.hear(event, objectId));
      return;
    }
    const rowId = paymentId === undefined ? null : this.context.store.payments.rowIdOf(paymentId);
    this.#fanOut({ paymentId: rowId, objectId, mode }, events, now);
  }

  /** An event is stored once for each version that it is sent in. The account's comes last, and is the one that is looked up. */
  #fanOut(subject: Subject, events: GatewayEvent[], at: number): void {
    const { store, settings } = this.context;
    for (const event of events) {
      const { id, type, payload, inVersion } = event;
      const all = this.endpoints.subscribers(subject.mode, type, subject.notify);
      const versions =
        inVersion && all.some(({ apiVersion }) => apiVersion) && new Set(all.map((each) => each.apiVersion));
      const takers = (version: string | null) => all.filter(({ apiVersion }) => apiVersion === version);
      for (const version of versions || [])
        if (version && inVersion) this.#store(subject, { ...event, payload: inVersion(version) }, takers(version), at);
      if (!versions || versions.has(null)) this.#store(subject, event, versions ? takers(null) : all, at);
      else store.events.insertAlone(id, type, settings.gateway.format.encode(payload));
    }
  }

  #store({ paymentId, objectId, mode }: Subject, event: GatewayEvent, subscribers: EndpointRecord[], at: number): void {
    const { store, settings, commits } = this.context;
    const { id, type, payload, context, laterMs = 0 } = event;
    const [body, dueAt] = [settings.gateway.format.encode(payload), at + laterMs];
    const stored = { publicId: id, paymentId, objectId, type, mode, body, context, at, dueAt };
    const firstId = store.events.insertWithCopies(stored, subscribers) - subscribers.length + 1;
    const sent = { id, type, body, context: context ?? null };
    commits.whenCommitted(() => {
      for (const [index, endpoint] of subscribers.entries())
        this.scheduler.laneOf(endpoint).offer(newJob(firstId + index, sent, dueAt));
    });
  }
}
