import type { Page } from "../../control/responses.ts";
import { badInput, conflict, HookladderError, invalidField, notFound } from "../../shared/errors.ts";
import type { PaymentRefund, Refund, RefundFilter, StoredPayment } from "../../shared/payment.ts";
import type { Mode, RefundAnswer, RefundStatus } from "../../shared/vocabulary.ts";
import type { RefundPlace } from "../../store/refunds.ts";
import type { Context } from "../context.ts";
import type { Payments } from "./payments.ts";
import type { Settler } from "./settler.ts";

const refundOf = ({ details }: StoredPayment, id: string) => details.refunds?.find((each) => each.id === id) as Refund;

/** Reads every gateway's refunds, and plays the card processor behind them. A payment API makes them. */
export class Refunds {
  /** What the processor says to the next refund. It is kept in memory, so a restart ends it. */
  nextAnswer: RefundAnswer = "succeeded";
  readonly #context: Context;
  readonly #payments: Payments;
  readonly #settler: Settler;

  constructor(context: Context, payments: Payments, settler: Settler) {
    this.#context = context;
    this.#payments = payments;
    this.#settler = settler;
  }

  find(id: string, mode?: Mode): PaymentRefund {
    const place = this.#context.store.refunds.byPublicId(id);
    const found = place && this.#read(place);
    if (!found || (mode && found.payment.mode !== mode)) throw notFound(`No refund ${id}.`);
    return found;
  }

  byKey(mode: Mode, key: string): PaymentRefund | undefined {
    const place = this.#context.store.refunds.byKey(mode, key);
    return place && this.#read(place);
  }

  list(filter: RefundFilter, limit: number): Page<PaymentRefund> {
    const { refunds } = this.#context.store;
    if (filter.starting_after !== undefined && !refunds.byPublicId(filter.starting_after))
      throw invalidField("starting_after", "is not a refund's id", "invalid_cursor");
    const places = refunds.list(filter, limit + 1);
    return { data: places.slice(0, limit).map((place) => this.#read(place)), has_more: places.length > limit };
  }

  stage(answer: RefundAnswer): void {
    const { model, title } = this.#context.settings.gateway;
    if (!model.stagesRefunds && answer !== "succeeded")
      throw badInput(`A refund of ${title} can't be made ${answer} here. Use an API fault.`, "not_simulated");
    this.nextAnswer = answer;
    this.#context.notices.emit("change");
  }

  askProcessor(): RefundStatus {
    const answer = this.nextAnswer;
    this.nextAnswer = "succeeded";
    if (answer !== "refused") return answer === "unresolved" ? "pending" : "succeeded";
    throw new HookladderError(502, "refund_refused", "The processor refused. Nothing was refunded, so you may retry.");
  }

  async resolve(id: string, status: Exclude<RefundStatus, "pending">): Promise<PaymentRefund> {
    const payment = await this.#settler.amend(this.find(id).payment.publicId, (before) => {
      const refund = refundOf(before, id);
      if (refund.status !== "pending" && refund.status !== status)
        throw conflict("not_pending", `The refund ${id} has already ${refund.status}.`);
      return { refund: { ...refund, status } };
    });
    return { payment, refund: refundOf(payment, id) };
  }

  #read({ publicId, paymentId }: RefundPlace): PaymentRefund {
    const payment = this.#payments.byRowId(paymentId);
    return { payment, refund: refundOf(payment, publicId) };
  }
}
