import type { NewBatch, NewPayment } from "../api/requests.ts";
import type { BatchReceipt, PaymentReceipt } from "../api/responses.ts";
import { conflict, HookladderError, invalidField } from "../errors.ts";
import { newPaymentId } from "../provider/ids.ts";
import type { Context } from "./context.ts";
import type { FanOut } from "./fan-out.ts";

const DEFAULT_AMOUNT = 150_000;

/** Payments of a batch per commit: about ten milliseconds of work, so other calls are served in between. */
const BATCH_SLICE = 200;

export class Payments {
  readonly #context: Context;
  readonly #fanOut: FanOut;
  readonly #batches = new Set<{ cancelledBy?: HookladderError }>();

  constructor(context: Context, fanOut: FanOut) {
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

  cancelBatches(error: HookladderError): void {
    for (const batch of this.#batches) batch.cancelledBy = error;
  }

  #insertEnded(request: NewPayment): PaymentReceipt {
    const { store, clock } = this.#context;
    const { payment_id, outcome = "succeeded", customer } = request;
    if (payment_id && store.payments.exists(payment_id)) {
      throw conflict("payment_exists", `The payment ${payment_id} already exists.`);
    }
    const now = clock.now();
    const payment = {
      publicId: payment_id ?? newPaymentId(),
      mode: request.mode ?? "test",
      status: outcome,
      amount: request.amount ?? DEFAULT_AMOUNT,
      externalId: request.external_id ?? null,
      merchantRef: request.merchant_ref ?? null,
      details: { customer },
      createdAt: now,
      paidAt: outcome === "succeeded" ? now : null,
    };
    const id = store.payments.insert(payment);
    return { payment_id: payment.publicId, event_id: this.#fanOut({ ...payment, id }, outcome, now, request.set) };
  }
}
