import type { CopiedDelivery } from "../../control/copied-delivery.ts";
import type { Answer } from "../../transport/answer.ts";
import type { Context } from "../context.ts";
import type { Endpoints } from "../endpoints/endpoints.ts";

/** Logs deliveries that another simulator made. They are finished, and their endpoints are removed, so nothing is sent. */
export class CopiedLog {
  constructor(
    private readonly context: Context,
    private readonly endpoints: Endpoints,
  ) {}

  record(delivery: CopiedDelivery): Promise<{ id: string }> {
    const { store, clock, commits } = this.context;
    const { event_id: publicId, event_type: type, mode, body, status, attempts } = delivery;
    const endpoint = this.endpoints.removedNamed(delivery.endpoint_name, mode);
    return commits.submit(() => {
      // The log is in order of age, so the delivery starts now, and its attempts keep their distances.
      const at = clock.now();
      const paymentId = this.#paymentOf(delivery, at);
      const id = store.events.insertWithCopies({ publicId, paymentId, type, mode, body, context: undefined, at }, [
        endpoint,
      ]);
      const rungsSpent = Math.max(0, ...attempts.map(({ rung }) => rung ?? 0));
      const state = status === "delivered" || status === "exhausted" ? status : "failed";
      store.queue.setProgress(id, { state, rungsSpent, dueAt: null }, attempts.length);
      for (const [index, each] of attempts.entries()) {
        const { rung, manual, url, fault, location } = each;
        const error = each.error as Answer["error"];
        store.attempts.insert(id, {
          number: index + 1,
          rung,
          manual,
          url,
          fault,
          at: at + Date.parse(each.at) - Date.parse(delivery.created_at),
          headers: each.request_headers,
          body: each.request_body,
          signed: each.signed_content,
          answer: {
            status: each.status_code,
            body: each.response_body,
            truncated: each.response_truncated,
            location,
            error,
            durationMs: each.duration_ms,
          },
        });
      }
      return { id: `dlv_${id}` };
    });
  }

  #paymentOf({ payment, mode }: CopiedDelivery, at: number): number | null {
    if (!payment) return null;
    const { payments } = this.context.store;
    const { id: publicId, amount, currency, external_id: externalId } = payment;
    // A pending one would expire here, and tell this simulator's own endpoints.
    const status = payment.status === "pending" ? "canceled" : payment.status;
    const paidAt = status === "succeeded" ? at : null;
    return (
      payments.byPublicId(publicId)?.id ??
      payments.insert({
        publicId,
        mode,
        status,
        amount,
        currency,
        externalId,
        merchantRef: null,
        details: {},
        createdAt: at,
        expiresAt: at,
        paidAt,
      })
    );
  }
}
