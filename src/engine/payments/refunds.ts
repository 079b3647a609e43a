import type { Page } from "../../control/responses.ts";
import { invalidField, notFound } from "../../shared/errors.ts";
import { type PaymentRefund, type RefundFilter, refundOf } from "../../shared/payment.ts";
import type { Mode, RefundAnswer } from "../../shared/vocabulary.ts";
import type { RefundPlace } from "../../store/refunds.ts";
import type { Context } from "../context.ts";
import type { Payments } from "./payments.ts";

/** Reads every gateway's refunds, and keeps what the processor is to say to the next. A payment API makes them. */
export class Refunds {
  /** It is kept in memory, so a restart ends it. */
  #nextAnswer: RefundAnswer = "succeeded";

  constructor(
    private readonly context: Context,
    private readonly payments: Payments,
  ) {}

  find(id: string, mode?: Mode): PaymentRefund {
    const place = this.context.store.refunds.byPublicId(id);
    const found = place && this.#read(place);
    if (!found || (mode && found.payment.mode !== mode)) throw notFound(`No refund ${id}.`);
    return found;
  }

  byKey(mode: Mode, key: string): PaymentRefund | undefined {
    const place = this.context.store.refunds.byKey(mode, key);
    return place && this.#read(place);
  }

  list(filter: RefundFilter, limit: number): Page<PaymentRefund> {
    const { refunds } = this.context.store;
    if (filter.starting_after !== undefined && !refunds.byPublicId(filter.starting_after))
      throw invalidField("starting_after", "is not a refund's id", "invalid_cursor");
    const places = refunds.list(filter, limit + 1);
    return { data: places.slice(0, limit).map((place) => this.#read(place)), has_more: places.length > limit };
  }

  answerNextWith(answer: RefundAnswer): void {
    this.#nextAnswer = answer;
    this.context.notices.emit("change");
  }

  takeAnswer(): RefundAnswer {
    const answer = this.#nextAnswer;
    this.#nextAnswer = "succeeded";
    return answer;
  }

  #read({ publicId, paymentId }: RefundPlace): PaymentRefund {
    const payment = this.payments.byRowId(paymentId);
    return { payment, refund: refundOf(payment, publicId) };
  }
}
