import { useEffect, useRef, useState } from "preact/hooks";
import type { Client } from "../../control/client/client.ts";
import type { DeliveryFilter } from "../../control/requests.ts";
import type { GatewayFacts } from "../../control/responses.ts";
import { HookladderError } from "../../shared/errors.ts";
import type { View } from "./view.ts";

const LOG_ROWS = 15;
const PENDING_ROWS = 5;

/** A link from before a reset names things that are gone, which are then dropped from the view. */
const unlessGone = <T>(call: Promise<T>) =>
  call.catch((error) =>
    error instanceof HookladderError && [404, 422].includes(error.status) ? undefined : Promise.reject(error),
  );

function filterOf({ mode, status, endpoint, q }: View, { id_patterns }: GatewayFacts): DeliveryFilter {
  const is = (pattern: string) => new RegExp(pattern).test(q ?? "");
  const key = is(id_patterns.event) ? "event_id" : is(id_patterns.payment) ? "payment_id" : "external_id";
  return { mode, status, endpoint_id: endpoint, [key]: q };
}

async function load(client: Client, view: View) {
  const { mode } = view;
  // Read each time, since the server at this address may have been started again with another gateway.
  const gateway = await client.gateway();
  const [clock, endpoints, totals, recent, pending, log = { data: [], has_more: false }] = await Promise.all([
    client.clock.get(),
    client.endpoints.list({ mode }),
    client.deliveries.summary({ mode }),
    view.window === "all" ? undefined : client.deliveries.summary({ mode, window: view.window }),
    client.payments.list({ mode, status: "pending", limit: PENDING_ROWS }),
    unlessGone(client.deliveries.list({ ...filterOf(view, gateway), limit: LOG_ROWS, starting_after: view.after })),
  ]);
  const loadedAt = performance.now();
  const eventId = view.event ?? log.data[0]?.event_id;
  const event = eventId === undefined ? undefined : await unlessGone(client.events.get(eventId));
  const gone: Partial<View> = {
    ...(view.event && !event && { event: undefined, delivery: undefined }),
    ...(view.after && log.data.length === 0 && { after: undefined }),
    ...(view.endpoint &&
      !totals.endpoints.some(({ endpoint_id }) => endpoint_id === view.endpoint) && { endpoint: undefined }),
  };
  return {
    loadedFor: view,
    gone,
    gateway,
    clock,
    loadedAt,
    endpoints: endpoints.data.toReversed(),
    totals,
    recent: recent ?? totals,
    pending,
    log,
    event,
  };
}

export type Snapshot = Awaited<ReturnType<typeof load>>;

/** All that the page shows. One load runs at a time, so a burst of changes costs no more than the server can give. */
export function useSnapshot(
  client: Client,
  view: View,
  revision: number,
  onFailure: (error: unknown) => void,
): Snapshot | undefined {
  const [snapshot, setSnapshot] = useState<Snapshot>();
  const queue = useRef<{ next?: () => Promise<void>; isBusy: boolean }>({ isBusy: false }).current;

  useEffect(() => {
    if (revision === 0) return;
    queue.next = () => load(client, view).then(setSnapshot, onFailure);
    if (queue.isBusy) return;
    queue.isBusy = true;
    void (async () => {
      for (let next = queue.next; next; next = queue.next) {
        queue.next = undefined;
        await next();
      }
      queue.isBusy = false;
    })();
  }, [client, view, revision, queue, onFailure]);
  return snapshot;
}

/** Simulated time, which ticks between snapshots while the clock runs. */
export function useNow({ clock, loadedAt }: Snapshot, isConnected: boolean): number {
  const [, setTicks] = useState(0);
  const speed = isConnected ? clock.speed : 0;
  useEffect(() => {
    const timer = speed > 0 ? window.setInterval(() => setTicks((ticks) => ticks + 1), 1000) : undefined;
    return () => clearInterval(timer);
  }, [speed]);
  return Date.parse(clock.now) + Math.round((performance.now() - loadedAt) * speed);
}
