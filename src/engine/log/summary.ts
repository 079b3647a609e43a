import type { Summary, Tally } from "../../control/responses.ts";
import { statusOf } from "../../control/views.ts";
import { DELIVERY_STATUSES, type Mode } from "../../shared/vocabulary.ts";
import type { Context } from "../context.ts";
import type { Endpoints } from "../endpoints/endpoints.ts";
import type { DeliveryLog } from "./delivery-log.ts";

function tally(segments: { status: keyof Tally["counts"]; count: number }[]): Tally {
  const counts = Object.fromEntries(DELIVERY_STATUSES.map((status) => [status, 0])) as Tally["counts"];
  for (const { status, count } of segments) counts[status] += count;
  const tried = counts.delivered + counts.retrying + counts.exhausted + counts.failed;
  return { counts, success_rate: tried === 0 ? null : counts.delivered / tried };
}

/** Counts the deliveries created in the last `windowMs`, or all of them, pings aside. */
export function summarise(
  { store, clock }: Context,
  endpoints: Endpoints,
  log: DeliveryLog,
  mode?: Mode,
  windowMs?: number,
): Summary {
  const fromId = windowMs === undefined ? 0 : store.log.firstIdSince(clock.now() - windowMs, store.queue.lastId());
  const segments = log.segments({ mode }).map((segment) => ({
    endpointId: segment.endpointId,
    status: statusOf(segment.state, endpoints.byRowId(segment.endpointId)),
    count: store.log.countWithoutPings(segment, fromId),
  }));
  const byEndpoint = new Map<number | null, typeof segments>();
  for (const each of segments) byEndpoint.set(each.endpointId, [...(byEndpoint.get(each.endpointId) ?? []), each]);
  const perEndpoint = [...byEndpoint].flatMap(([id, own]) => {
    const endpoint = endpoints.byRowId(id);
    return endpoint && own.some(({ count }) => count > 0 || !endpoint.removed)
      ? [{ endpoint_id: endpoint.publicId, endpoint_name: endpoint.name, mode: endpoint.mode, ...tally(own) }]
      : [];
  });
  return { ...tally(segments), endpoints: perEndpoint };
}
