import { isDeepStrictEqual } from "node:util";
import type { NewBatch, NewPayment } from "../../control/requests.ts";
import type { BatchReceipt, Page, PaymentReceipt } from "../../control/responses.ts";
import { conflict, HookladderError, invalidField, notFound } from "../../shared/errors.ts";
import type {
  PaymentDetails,
  PaymentFilter,
  PaymentOpening,
  PaymentRecord,
  StoredPayment,
} from "../../shared/payment.ts";
import { HOUR_MS } from "../../shared/time.ts";
import type { Mode, PaymentStatus } from "../../shared/vocabulary.ts";
import type { Context } from "../context.ts";
import type { FanOut } from "./fan-out.ts";
import { requireEventFor } from "./fan-out.ts";
import type { Settler } from "./settler.ts";

const DEFAULT_AMOUNT = 150_000;
const DEFAULT_EXPIRY_MS = HOUR_MS;

/** Payments of a batch per commit: about ten milliseconds of work, so other calls are served in between. */
const BATCH_SLICE = 200;

export class Payments {
  readonly #context: Context;
  readonly #fanOut: FanOut;
  readonly #settler: Settler;
  readonly #batches = new Set<{ cancelledBy?: HookladderError }>();

  constructor(context: Context, fanOut: FanOut, settler: Settler) {
    this.#settler = settler;
    this.#context = context;
    this.#fanOut = fanOut;
  }

  /** Makes a payment that has already ended, with its event and deliveries. */
  pay(request: NewPayment): Promise<PaymentReceipt> {
    return this.#context.commits.submit(() => this.#insertEnded(request));
  }

  async payBatch({ count, ...request }: NewBatch): Promise<BatchReceipt> {
    if (request.payment_id && count > 1) throw invalidField("payment_id", "names one payment, so count must be 1");
    const batch: { cancelledBy?: HookladderError } = {};
    let made = 0;
    this.#batches.add(batch);
    try {
      while (made < count) {
        const slice = Math.min(BATCH_SLICE, count - made);
        await this.#context.commits.submit(() => {
          if (batch.cancelledBy) throw batch.cancelledBy;
          for (let index = 0; index < slice; index++) this.#insertEnded(request);
        });
        made += slice;
      }
      return { count };
    } catch (error) {
      if (made === 0 || !(error instanceof HookladderError)) throw error;
      throw new HookladderError(
        error.status,
        error.code,
        `${error.message} ${made} of ${count} payments were made before that.`,
      );
    } finally {
      this.#batches.delete(batch);
    }
  }

  /** Makes a payment that waits for its buyer. With an idempotency key that is known, it gives the first one instead. */
  async open(opening: PaymentOpening, idempotency?: { key: string; body: unknown }) {
    const { mode = "test" } = opening;
    const { store, commits, settings } = this.#context;
    const { id, isNew } = await commits.submit(() => {
      const earlier = idempotency && this.byKey(mode, idempotency);
      if (earlier) return { id: earlier.id, isNew: false };
      opening.admit?.();
      const payment = this.#draft(opening, "pending");
      const id = store.payments.insert(payment);
      this.#settler.expect(payment.expiresAt);
      const { createdAt, details } = payment;
      if (details.isWaiting)
        this.#fanOut.store(
          { ...payment, id },
          settings.gateway.model.waitingEvents?.(payment, createdAt) ?? [],
          createdAt,
        );
      if (idempotency) store.idempotency.insert(mode, idempotency.key, idempotency.body, id);
      return { id, isNew: true };
    });
    return { payment: this.byRowId(id), isNew };
  }

  byKey(mode: Mode, { key, body }: { key: string; body: unknown }): StoredPayment | undefined {
    const earlier = this.#context.store.idempotency.find(mode, key);
    if (earlier && !isDeepStrictEqual(earlier.body, body))
      throw conflict("idempotency_conflict", "This Idempotency-Key was used with another body.");
    return earlier && this.byRowId(earlier.paymentId);
  }

  /** Of a payment that the control API makes. */
  detailsOf({ customer, method, source }: Pick<NewPayment, "customer" | "method" | "source">): PaymentDetails {
    const { gateway, standsInForApp } = this.#context.settings;
    return { customer, method, source: source ?? (standsInForApp ? undefined : gateway.sources?.[0]) };
  }

  find(publicId: string, mode?: Mode): StoredPayment {
    const payment = this.#context.store.payments.byPublicId(publicId);
    if (!payment || (mode && payment.mode !== mode)) throw notFound(`No payment ${publicId}.`);
    return payment;
  }

  lookUp(publicId: string): StoredPayment | undefined {
    return this.#context.store.payments.byPublicId(publicId);
  }

  byRowId(id: number): StoredPayment {
    const payment = this.#context.store.payments.byRowId(id);
    if (!payment) throw conflict("reset", "The simulator was reset.");
    return payment;
  }

  byCheckoutToken(token: string): StoredPayment | undefined {
    return this.#context.store.payments.byCheckoutToken(token);
  }

  list(filter: PaymentFilter, limit: number, startingAfter: string | undefined): Page<StoredPayment> {
    const { payments } = this.#context.store;
    const cursor = startingAfter === undefined ? undefined : payments.byPublicId(startingAfter);
    if (startingAfter !== undefined && (!cursor || cursor.mode !== (filter.mode ?? cursor.mode))) {
      throw invalidField("starting_after", "is not a payment's id", "invalid_cursor");
    }
    const rows = payments.list({ ...filter, beforeId: cursor?.id }, limit + 1);
    return { data: rows.slice(0, limit), has_more: rows.length > limit };
  }

  cancelBatches(error: HookladderError): void {
    for (const batch of this.#batches) batch.cancelledBy = error;
  }

  #insertEnded(request: NewPayment): PaymentReceipt {
    const { outcome = "succeeded" } = request;
    requireEventFor(this.#context.settings.gateway, outcome);
    const payment = this.#draft({ ...request, details: this.detailsOf(request) }, outcome);
    const id = this.#context.store.payments.insert(payment);
    return {
      payment_id: payment.publicId,
      event_id: this.#fanOut.outcome({ ...payment, id }, outcome, payment.createdAt, request.set) ?? "",
    };
  }

  #draft(request: PaymentOpening, status: PaymentStatus): Omit<PaymentRecord, "id"> {
    const { store, clock, settings } = this.#context;
    const { payment_id, details = {}, expiresInMs = DEFAULT_EXPIRY_MS } = request;
    if (payment_id && store.payments.byPublicId(payment_id)) {
      throw conflict(
        "payment_exists",
        `The payment ${payment_id} already exists. To settle it, give its id without an amount or order.`,
      );
    }
    const { external_id, mode = "test" } = request;
    const [newest] =
      settings.gateway.model.hasUniqueOrders && external_id ? store.payments.list({ external_id, mode }, 1) : [];
    if (newest?.status === "pending" && newest.details.product)
      throw conflict(
        "order_pending",
        `Your application has already made the payment ${newest.publicId} for that order. To pay it, give that id without an amount or order.`,
      );
    const now = clock.now();
    return {
      publicId: payment_id ?? settings.gateway.ids.payment.make(mode),
      mode,
      status,
      amount: request.amount ?? DEFAULT_AMOUNT,
      currency: request.currency ?? settings.gateway.currency,
      externalId: external_id ?? null,
      merchantRef: request.merchant_ref ?? null,
      details,
      createdAt: now,
      expiresAt: now + expiresInMs,
      paidAt: status === "succeeded" ? now : null,
    };
  }
}
