import type { NewBatch, NewPayment } from "../../control/requests.ts";
import type { BatchReceipt, Page, PaymentReceipt } from "../../control/responses.ts";
import { amendPayment } from "../../gateways/model/amend.ts";
import { openPayment, settledPayment } from "../../gateways/model/open.ts";
import { conflict, HookladderError, invalidField, notFound } from "../../shared/errors.ts";
import type { Idempotency } from "../../shared/objects.ts";
import type { PaymentDetails, PaymentFilter, PaymentOpening, StoredPayment } from "../../shared/payment.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import type { Context } from "../context.ts";
import type { Commands } from "../model/commands.ts";

/** Payments of a batch per commit: about ten milliseconds of work, so other calls are served in between. */
const BATCH_SLICE = 200;

function unlessReset(payment: StoredPayment | undefined): StoredPayment {
  if (!payment) throw conflict("reset", "The simulator was reset.");
  return payment;
}

export class Payments {
  readonly #batches = new Set<{ cancelledBy?: HookladderError }>();

  constructor(
    private readonly context: Context,
    private readonly commands: Commands,
  ) {}

  /** Makes a payment that has already ended, with its event and deliveries. */
  pay(request: NewPayment): Promise<PaymentReceipt> {
    return this.commands.run(this.#settled(request));
  }

  async payBatch({ count, ...request }: NewBatch): Promise<BatchReceipt> {
    if (request.payment_id && count > 1) throw invalidField("payment_id", "names one payment, so count must be 1");
    const batch: { cancelledBy?: HookladderError } = {};
    const command = this.#settled(request);
    let made = 0;
    this.#batches.add(batch);
    try {
      while (made < count) {
        const slice = Math.min(BATCH_SLICE, count - made);
        await this.context.commits.submit(() => {
          if (batch.cancelledBy) throw batch.cancelledBy;
          for (let index = 0; index < slice; index++) this.commands.apply(command);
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
  async open(opening: PaymentOpening, idempotency?: Idempotency) {
    const { answer, isNew } = await this.commands.runOnce(
      openPayment(this.context.settings.gateway, opening),
      idempotency,
    );
    return { payment: unlessReset(this.lookUp(answer)), isNew };
  }

  byKey(idempotency: Idempotency): StoredPayment | undefined {
    const earlier = this.commands.earlier<string>(idempotency);
    return earlier && this.lookUp(earlier.answer);
  }

  expireIn(id: string, ms: number): void {
    const command = amendPayment(id, (_, now) => ({ expiresAt: now + ms }));
    if (this.lookUp(id)) this.context.commits.now(() => this.commands.apply(command));
  }

  /** Of a payment that the control API makes. */
  detailsOf({
    customer,
    method,
    source,
    external_id,
  }: Pick<NewPayment, "customer" | "method" | "source" | "external_id">): PaymentDetails {
    const { gateway, standsInForApp } = this.context.settings;
    const { repeatedDetails } = gateway.testing;
    const [earlier] =
      standsInForApp && repeatedDetails && external_id ? this.list({ external_id }, 1, undefined).data : [];
    const repeated = earlier && repeatedDetails?.(earlier.details);
    return {
      ...repeated,
      customer: customer ?? repeated?.customer,
      method,
      source: source ?? (standsInForApp ? undefined : gateway.sources?.[0]),
    };
  }

  find(publicId: string, mode?: Mode): StoredPayment {
    const payment = this.context.store.payments.byPublicId(publicId);
    if (!payment || (mode && payment.mode !== mode)) throw notFound(`No payment ${publicId}.`);
    return payment;
  }

  lookUp(publicId: string): StoredPayment | undefined {
    return this.context.store.payments.byPublicId(publicId);
  }

  byRowId(id: number): StoredPayment {
    return unlessReset(this.context.store.payments.byRowId(id));
  }

  byCheckoutToken(token: string): StoredPayment | undefined {
    return this.context.store.payments.byCheckoutToken(token);
  }

  list(filter: PaymentFilter, limit: number, startingAfter: string | undefined): Page<StoredPayment> {
    const { payments } = this.context.store;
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

  #settled(request: NewPayment) {
    return settledPayment(this.context.settings.gateway, { ...request, details: this.detailsOf(request) });
  }
}
