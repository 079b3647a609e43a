// Records as the control API shows them.

import { gapsFor } from "../engine/delivery/transition.ts";
import { checkoutUrl } from "../gateways/kasera/api/transaction.ts";
import { webhookHeaders } from "../gateways/kasera/signature.ts";
import { MASK } from "../shared/mask.ts";
import { parseTarget } from "../shared/target.ts";
import { formatSpan, isoTime } from "../shared/time.ts";
import type { DeliveryStatus } from "../shared/vocabulary.ts";
import type { AttemptRecord } from "../store/attempts.ts";
import type { EndpointRecord, FaultRecord } from "../store/endpoints.ts";
import { activeFault, graceEnd } from "../store/endpoints.ts";
import type { LogRow } from "../store/log.ts";
import type { StoredPayment } from "../store/payments.ts";
import type { DeliveryState } from "../store/queue.ts";
import type { Attempt, Delivery, Endpoint, EndpointSecret, Fault, Payment } from "./responses.ts";

export const isoOrNull = (ms: number | null) => (ms === null ? null : isoTime(ms));

export const deliveryRowId = (publicId: string) => Number(/^dlv_([1-9]\d{0,14})$/.exec(publicId)?.[1] ?? 0);

export function statusOf(state: DeliveryState, endpoint: EndpointRecord | undefined): DeliveryStatus {
  const isUnfinished = state === "pending" || state === "retrying";
  return isUnfinished && !endpoint?.enabled ? "held" : state;
}

export function faultView(endpoint: EndpointRecord, fault: FaultRecord): Fault {
  const { kind, startedAt, endsAt, timesLeft } = fault;
  return {
    kind,
    endpoint_id: endpoint.publicId,
    endpoint_name: endpoint.name,
    mode: endpoint.mode,
    started_at: isoTime(startedAt),
    ends_at: isoOrNull(endsAt),
    times_left: timesLeft,
    ...(fault.kind === "status" && { status: fault.status }),
    ...(fault.kind === "duplicate" && { copies: fault.copies }),
    ...(fault.kind === "delay" && { by: formatSpan(fault.byMs) }),
  };
}

export function endpointView(endpoint: EndpointRecord, now: number): Endpoint {
  const { publicId, mode, name, url, enabled, events } = endpoint;
  const shownUrl = url && parseTarget(url).shown;
  const fault = activeFault(endpoint, now);
  return {
    id: publicId,
    mode,
    name,
    url: shownUrl,
    enabled,
    events,
    fault: fault && faultView(endpoint, fault),
    previous_secret_expires_at: isoOrNull(graceEnd(endpoint, now)),
  };
}

export function secretView(endpoint: EndpointRecord, now: number): EndpointSecret {
  return { secret: endpoint.secret, previous_secret_expires_at: isoOrNull(graceEnd(endpoint, now)) };
}

export function paymentView(payment: StoredPayment, baseUrl: string): Payment {
  return {
    id: payment.publicId,
    mode: payment.mode,
    status: payment.status,
    amount: payment.amount,
    external_id: payment.externalId,
    merchant_ref: payment.merchantRef,
    checkout_url: checkoutUrl(baseUrl, payment),
    created_at: isoTime(payment.createdAt),
    expires_at: isoTime(payment.expiresAt),
    paid_at: isoOrNull(payment.paidAt),
  };
}

export function deliveryView(
  row: LogRow,
  endpoint: EndpointRecord | undefined,
  ladderMs: readonly number[],
  now: number,
): Delivery {
  const status = statusOf(row.state, endpoint);
  return {
    id: `dlv_${row.id}`,
    event_id: row.eventId,
    event_type: row.eventType,
    payment_id: row.paymentId,
    external_id: row.externalId,
    mode: row.mode,
    endpoint_id: endpoint?.publicId ?? null,
    endpoint_name: endpoint?.name ?? null,
    status,
    attempt_count: row.rungsSpent,
    // The ladder may have been shortened since it began.
    max_attempts: Math.max(gapsFor(row.eventType, ladderMs).length + 1, row.rungsSpent + (row.dueAt === null ? 0 : 1)),
    created_at: isoTime(row.createdAt),
    next_attempt_at: status === "held" || row.dueAt === null ? null : isoTime(Math.max(row.dueAt, now)),
  };
}

export function attemptView({ answer, ...attempt }: AttemptRecord, eventId: string): Attempt {
  const headers = webhookHeaders(eventId, attempt.signatures, attempt.userAgent);
  if (attempt.url.includes(`${MASK}@`)) headers.Authorization = `Basic ${MASK}`;
  return {
    number: attempt.number,
    rung: attempt.rung,
    at: isoTime(attempt.at),
    status_code: answer.status,
    error: answer.error,
    duration_ms: answer.durationMs,
    fault: attempt.fault,
    manual: attempt.manual,
    url: attempt.url,
    // Lower case, as Node and the Fetch API show a handler its headers.
    request_headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    response_body: answer.body,
    response_truncated: answer.truncated,
    location: answer.location,
  };
}
