// Records as the control API shows them.
import { amountText, type Gateway } from "../gateways/gateway.ts";
import { BODY_MARK } from "../shared/mask.ts";
import { checkoutUrl, type PaymentRefund, refundedOf, type StoredPayment } from "../shared/payment.ts";
import { parseTarget } from "../shared/target.ts";
import { formatSpan, isoTime, ladderLength } from "../shared/time.ts";
import { type DeliveryStatus, OUTCOMES } from "../shared/vocabulary.ts";
import type { AttemptRecord } from "../store/attempts.ts";
import { activeFault, type EndpointRecord, type FaultRecord, graceEnd } from "../store/endpoints.ts";
import type { LogRow } from "../store/log.ts";
import type { DeliveryState } from "../store/queue.ts";
import type { Attempt, Delivery, Endpoint, EndpointSecret, Fault, GatewayFacts, Payment, Refund } from "./responses.ts";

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
    ...(fault.event && { event: fault.event }),
    ...(fault.kind === "status" && { status: fault.status }),
    ...(fault.kind === "duplicate" && { copies: fault.copies }),
    ...(fault.kind === "delay" && { by: formatSpan(fault.byMs) }),
  };
}

export function endpointView(endpoint: EndpointRecord, now: number, { eventTypes }: Gateway): Endpoint {
  const { publicId, mode, name, url, enabled, events } = endpoint;
  const shownUrl = url && parseTarget(url).shown;
  const fault = activeFault(endpoint, now);
  return {
    id: publicId,
    mode,
    name,
    url: shownUrl,
    enabled,
    events: events ?? [...eventTypes],
    ...(endpoint.apiVersion && { api_version: endpoint.apiVersion }),
    fault: fault && faultView(endpoint, fault),
    previous_secret_expires_at: isoOrNull(graceEnd(endpoint, now)),
  };
}

export function secretView(endpoint: EndpointRecord, now: number): EndpointSecret {
  return { secret: endpoint.secret, previous_secret_expires_at: isoOrNull(graceEnd(endpoint, now)) };
}

export function paymentView(payment: StoredPayment, baseUrl: string, gateway: Gateway): Payment {
  return {
    id: payment.publicId,
    mode: payment.mode,
    status: payment.status,
    amount: payment.amount,
    currency: payment.currency,
    amount_text: amountText(gateway, payment.amount, payment.currency),
    amount_decimals: gateway.decimalsOf?.(payment.currency) ?? 0,
    external_id: payment.externalId,
    merchant_ref: payment.merchantRef,
    method: payment.details.method ?? null,
    refunded: refundedOf(payment),
    dispute: payment.details.dispute?.status ?? null,
    checkout_url: checkoutUrl(baseUrl, payment),
    created_at: isoTime(payment.createdAt),
    expires_at: isoTime(payment.expiresAt),
    paid_at: isoOrNull(payment.paidAt),
  };
}

export function refundView({ payment, refund }: PaymentRefund, gateway: Gateway): Refund {
  return {
    id: refund.id,
    payment_id: payment.publicId,
    external_id: payment.externalId,
    mode: payment.mode,
    status: refund.status,
    amount: refund.amount,
    currency: payment.currency,
    amount_text: amountText(gateway, refund.amount, payment.currency),
    reason: refund.reason ?? null,
    created_at: isoTime(refund.at),
  };
}

export function deliveryView(
  row: LogRow,
  endpoint: EndpointRecord | undefined,
  gapsMs: readonly number[],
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
    max_attempts: Math.max(gapsMs.length + 1, row.rungsSpent + (row.dueAt === null ? 0 : 1)),
    created_at: isoTime(row.createdAt),
    next_attempt_at: status === "held" || row.dueAt === null ? null : isoTime(Math.max(row.dueAt, now)),
    delayed: row.dueAt !== null && row.delayedRung === row.rungsSpent + 1,
  };
}

export function attemptView({ answer, ...attempt }: AttemptRecord, eventBody: string, gateway: Gateway): Attempt {
  const { headers, body, signed } = attempt;
  return {
    number: attempt.number,
    rung: attempt.rung,
    at: isoTime(attempt.at),
    status_code: answer.status,
    acknowledged: gateway.delivery.acknowledges(answer),
    error: answer.error,
    duration_ms: answer.durationMs,
    fault: attempt.fault,
    manual: attempt.manual,
    url: attempt.url,
    // Lower case, as Node and the Fetch API show a handler its headers.
    request_headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    request_body: body,
    signed_content: signed?.replaceAll(BODY_MARK, () => eventBody) ?? null,
    response_body: answer.body,
    response_truncated: answer.truncated,
    location: answer.location,
  };
}

export function gatewayView(
  gateway: Gateway,
  settings: { ladderMs: readonly number[]; deadlineMs: number },
): GatewayFacts {
  const { name, title, description, currency, ids } = gateway;
  const [{ outcomeTypes }, { graceMs }] = [gateway.model, gateway.delivery];
  const { behindMs } = gateway.signer.traits.tolerance;
  return {
    name,
    title,
    description,
    profile: gateway.file ?? null,
    currency,
    time_zone: gateway.timeZone,
    amount_example: amountText(gateway, 150_000, currency),
    amount_decimals: gateway.decimalsOf?.(currency) ?? 0,
    event_types: [...gateway.eventTypes],
    outcomes: OUTCOMES.filter((outcome) => outcomeTypes[outcome]),
    ping_type: gateway.ping?.type ?? null,
    payload_paths: gateway.shape.paths,
    id_patterns: { event: ids.event.pattern, payment: ids.payment.pattern },
    endpoints_per_mode: gateway.delivery.endpointsPerMode,
    ladder: settings.ladderMs.map(formatSpan),
    retries_for: formatSpan(ladderLength(settings.ladderMs)),
    deadline: formatSpan(settings.deadlineMs),
    rotation_grace: graceMs > 0 ? formatSpan(graceMs) : null,
    tolerance: behindMs === null ? null : formatSpan(behindMs),
    methods: [...(gateway.methods ?? [])],
    has_disputes: gateway.model.disputeEvents !== undefined,
    has_subscriptions: gateway.model.subscriptions !== undefined,
    has_payment_api: gateway.api !== undefined,
    has_account: gateway.account !== undefined,
  };
}
