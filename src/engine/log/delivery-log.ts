import type { DeliveryFilter, DeliveryQuery } from "../../control/requests.ts";
import type { AttemptNotice, Delivery, DeliveryDetail, EventCopy, Page } from "../../control/responses.ts";
import { attemptView, deliveryRowId, deliveryView, isoOrNull, statusOf } from "../../control/views.ts";
import { invalidField, notFound } from "../../shared/errors.ts";
import { isoTime } from "../../shared/time.ts";
import { MODES } from "../../shared/vocabulary.ts";
import type { AttemptRecord } from "../../store/attempts.ts";
import type { EndpointRecord } from "../../store/endpoints.ts";
import { isPing, type LogRow, type Segment } from "../../store/log.ts";
import type { Context } from "../context.ts";
import type { Endpoints } from "../endpoints/endpoints.ts";
import { gapsOf } from "../settings.ts";

export const DEFAULT_PAGE_SIZE = 20;

/** Up to this many rows of one id are read and sorted. For more, it is quicker to walk the log and check each row. */
const FEW_ROWS = 1000;

const ENDPOINT_STATES = ["pending", "retrying", "delivered", "exhausted", "failed"] as const;

const isSameSegment = (a: Segment, b: Segment) =>
  a.endpointId === b.endpointId && a.state === b.state && a.mode === b.mode;

/** Reads the delivery log. */
export class DeliveryLog {
  constructor(
    private readonly context: Context,
    private readonly endpoints: Endpoints,
  ) {}

  list({ limit = DEFAULT_PAGE_SIZE, starting_after, ...filter }: DeliveryQuery): Page<Delivery> {
    const before = starting_after === undefined ? undefined : deliveryRowId(starting_after);
    if (before === 0) throw invalidField("starting_after", "is not a delivery's id", "invalid_cursor");
    const matches = this.matching(filter, before, limit + 1);
    return {
      data: matches.slice(0, limit).map(({ id }) => this.#view(this.row(id))),
      has_more: matches.length > limit,
    };
  }

  /** The deliveries that pass a filter, newest first. */
  matching(
    filter: DeliveryFilter,
    before = Number.MAX_SAFE_INTEGER,
    limit = -1,
  ): { id: number; endpointId: number | null }[] {
    const referenced = this.#referenced(filter);
    const segments = this.segments(
      filter,
      referenced?.map(({ endpointId }) => endpointId),
    );
    const { event_id: event = null, payment_id: payment = null, external_id: order = null } = filter;
    const references = (event ?? payment ?? order) === null ? undefined : { event, payment, order };
    const matches = referenced
      ? referenced.filter((row) => row.id < before && segments.some((segment) => isSameSegment(segment, row)))
      : segments
          .flatMap((segment) =>
            this.context.store.log
              .idsOn(segment, before, limit, references)
              .map((id) => ({ id, endpointId: segment.endpointId })),
          )
          .sort((a, b) => b.id - a.id);
    return limit < 0 ? matches : matches.slice(0, limit);
  }

  /** With `among`, those of other endpoints may be left out. */
  segments({ mode, endpoint_id, status }: DeliveryFilter, among?: (number | null)[]): Segment[] {
    const { all } = this.endpoints;
    const chosen = endpoint_id
      ? [all.find(({ publicId }) => publicId === endpoint_id) ?? this.endpoints.find(endpoint_id, mode)]
      : this.#inUse(among);
    const segments: Segment[] = [
      ...chosen.flatMap((endpoint) =>
        ENDPOINT_STATES.map((state) => ({ endpointId: endpoint.id, state, mode: endpoint.mode })),
      ),
      ...(endpoint_id ? [] : MODES.map((each) => ({ endpointId: null, state: "no_endpoint" as const, mode: each }))),
    ];
    return segments.filter(
      (segment) =>
        (!mode || segment.mode === mode) &&
        (!status || statusOf(segment.state, this.endpoints.byRowId(segment.endpointId)) === status),
    );
  }

  row(id: number | string): LogRow {
    const row = this.context.store.log.row(typeof id === "string" ? deliveryRowId(id) : id);
    if (!row) throw notFound(`No delivery ${typeof id === "string" ? id : `dlv_${id}`}.`);
    return row;
  }

  bodyOf(id: number): string {
    return this.context.store.log.body(id);
  }

  detail(id: number | string): DeliveryDetail {
    const { store, settings } = this.context;
    const row = this.row(id);
    const body = store.log.body(row.id);
    const attempts = store.attempts.of(row.id).map((attempt) => attemptView(attempt, body, settings.gateway));
    return { ...this.#view(row), body, attempts };
  }

  /** A delivery with what a picture of its ladder needs. */
  copy(id: number): EventCopy {
    const { store } = this.context;
    const row = this.row(id);
    const { endpointId, createdAt, dueAt, rungsSpent } = row;
    const detail = this.detail(id);
    const planned = detail.next_attempt_at ? [Date.parse(detail.next_attempt_at)] : [];
    for (const gap of planned.length > 0 ? this.#gapsOf(row).slice(rungsSpent) : [])
      planned.push((planned.at(-1) ?? 0) + gap);
    const finishedAt = dueAt === null ? Date.parse(detail.attempts.at(-1)?.at ?? detail.created_at) : Infinity;
    const spans = (endpointId === null ? [] : store.spans.since(endpointId, createdAt))
      .filter(({ startedAt }) => startedAt < finishedAt)
      .map(({ kind, startedAt, endedAt }) => ({ kind, started_at: isoTime(startedAt), ended_at: isoOrNull(endedAt) }));
    return { ...detail, planned_attempts: planned.map(isoTime), spans };
  }

  /** An event's copies, oldest first. */
  copiesOf(eventId: string): LogRow[] {
    const rows = this.context.store.log.rowsOf("event", eventId);
    if (rows.length === 0) throw notFound(`No event ${eventId}.`);
    return rows.reverse();
  }

  noticesOf(deliveryId: number, attempts: AttemptRecord[]): AttemptNotice[] {
    const { store, settings } = this.context;
    return attempts.map((attempt) => ({
      delivery: this.#view(this.row(deliveryId)),
      attempt: attemptView(attempt, store.log.body(deliveryId), settings.gateway),
    }));
  }

  /** Those that are present, and removed ones that the log still names. */
  #inUse(ids: (number | null)[] = ENDPOINT_STATES.flatMap(this.context.store.log.endpointIdsIn)): EndpointRecord[] {
    const logged = ids.flatMap((id) => this.endpoints.byRowId(id) ?? []);
    return [...new Set([...logged, ...this.endpoints.list()])].sort((a, b) => a.id - b.id);
  }

  /** The rows of the ids that a filter names. Undefined when it names none, or they are many. */
  #referenced({ event_id, payment_id, external_id }: DeliveryFilter): LogRow[] | undefined {
    const value = event_id ?? payment_id ?? external_id;
    if (value === undefined) return undefined;
    const rows = this.context.store.log.rowsOf(event_id ? "event" : payment_id ? "payment" : "order", value, FEW_ROWS);
    if (rows.length === FEW_ROWS) return undefined;
    return rows.filter(
      (row) => (!payment_id || row.paymentId === payment_id) && (!external_id || row.externalId === external_id),
    );
  }

  #gapsOf(row: LogRow): readonly number[] {
    const { settings, store } = this.context;
    const lastStatus = () =>
      row.state === "retrying" || row.state === "exhausted"
        ? (store.attempts.of(row.id).findLast(({ rung }) => rung !== null)?.answer.status ?? null)
        : null;
    return gapsOf(settings, isPing(row), { mode: row.mode, lastStatus });
  }

  #view(row: LogRow): Delivery {
    const { clock } = this.context;
    return deliveryView(row, this.endpoints.byRowId(row.endpointId), this.#gapsOf(row), clock.now());
  }
}
