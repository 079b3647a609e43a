// All that the page shows, read from the server for one view.

import type { Client } from "../../control/client/client.ts";
import type { Delivery, GatewayFacts, Page } from "../../control/responses.ts";
import { HookladderError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { HOUR_MS } from "../../shared/time.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import { cursorsOf, type View } from "./view.ts";

const LOG_ROWS = 15;
const PAYMENT_ROWS = 5;
const PAID_ROWS = 3;
const SUBSCRIPTION_ROWS = 3;

/** A link from before a reset names things that are gone, which are then dropped from the view. */
const unlessGone = <T>(call: Promise<T>) =>
  call.catch((error) =>
    error instanceof HookladderError && [404, 422].includes(error.status) ? undefined : Promise.reject(error),
  );

async function logOf(client: Client, view: View, { id_patterns }: GatewayFacts): Promise<Page<Delivery>> {
  const { status, endpoint, q = "" } = view;
  const is = (pattern: string) => new RegExp(pattern).test(q);
  const key = is(id_patterns.event) ? "event_id" : is(id_patterns.payment) ? "payment_id" : "external_id";
  const mode = view.mode ?? (q && key !== "external_id" ? undefined : "test");
  const filter = { mode, status, endpoint_id: endpoint, [key]: q || undefined };
  const page = await unlessGone(
    client.deliveries.list({ ...filter, limit: LOG_ROWS, starting_after: cursorsOf(view).at(-1) }),
  );
  if (page?.data.length) return page;
  const named = is("^dlv_\\d+$") && !view.after ? await unlessGone(client.deliveries.get(q)) : undefined;
  const passes = (row: Delivery) =>
    row.mode === (view.mode ?? row.mode) &&
    row.status === (status ?? row.status) &&
    row.endpoint_id === (endpoint ?? row.endpoint_id);
  return { data: named && passes(named) ? [named] : [], has_more: false };
}

/** The log shows a payment that has no order by the end of its id. */
async function searchLog(client: Client, view: View, gateway: GatewayFacts): Promise<Page<Delivery>> {
  const page = await logOf(client, view, gateway);
  const [, end] = /^(?:\(?payment )?(?:…|\.\.\.)?([\w-]{8})\)?$/.exec(view.q ?? "") ?? [];
  if (page.data.length > 0 || !end) return page;
  const { data } = await client.payments.list({ limit: LIMITS.pageSize });
  const payment = data.find(({ id }) => id.endsWith(end));
  return payment ? logOf(client, { ...view, q: payment.id }, gateway) : page;
}

/** One that follows by itself later, such as a card's settlement, has no ladder yet. */
const isStillToCome = ({ attempt_count, delayed, created_at, next_attempt_at }: Delivery) =>
  attempt_count === 0 && !delayed && Date.parse(next_attempt_at ?? "") - Date.parse(created_at) > HOUR_MS;

async function subscriptionsIn(client: Client, mode: Mode) {
  const { data, has_more } = await client.subscriptions.list({ mode, limit: SUBSCRIPTION_ROWS });
  const details = await Promise.all(data.map(({ id }) => unlessGone(client.subscriptions.get(id))));
  return { data: details.filter((each) => each !== undefined), has_more };
}

export async function load(client: Client, view: View) {
  // Read each time, since the server at this address may have been started again with another gateway.
  const gateway = await client.gateway();
  const log = await searchLog(client, view, gateway);
  const other: Mode = view.mode === "live" ? "test" : "live";
  const elsewhere =
    view.q &&
    log.data.length === 0 &&
    (await searchLog(client, { window: view.window, q: view.q, mode: other }, gateway));
  const eventId = view.event ?? (log.data.find((row) => !isStillToCome(row)) ?? log.data[0])?.event_id;
  const event = eventId === undefined ? undefined : await unlessGone(client.events.get(eventId));
  const mode = event?.deliveries[0]?.mode ?? view.mode ?? "test";
  const [clock, endpoints, totals, recent, pending, refunds, pendingRefunds, paid, subscriptions] = await Promise.all([
    client.clock.get(),
    client.endpoints.list({ mode }),
    client.deliveries.summary({ mode }),
    view.window === "all" ? undefined : client.deliveries.summary({ mode, window: view.window }),
    client.payments.list({ mode, status: "pending", limit: PAYMENT_ROWS }),
    client.refunds.list({ mode, limit: PAYMENT_ROWS }),
    client.refunds.list({ mode, status: "pending", limit: PAYMENT_ROWS }),
    gateway.has_payment_api ? client.payments.list({ mode, status: "succeeded", limit: PAID_ROWS }) : undefined,
    gateway.has_subscriptions ? subscriptionsIn(client, mode) : undefined,
  ]);
  const corrections: Partial<View> = {
    ...(mode !== (view.mode ?? "test") && { mode }),
    ...(view.event && !event && { event: undefined, delivery: undefined }),
    ...(view.after && log.data.length === 0 && { after: undefined }),
    ...(view.endpoint &&
      !totals.endpoints.some(({ endpoint_id }) => endpoint_id === view.endpoint) && { endpoint: undefined }),
  };
  const olderPending = pendingRefunds.data.filter(({ id }) => !refunds.data.some((each) => each.id === id));
  return {
    loadedFor: view,
    /** What was wrong with the view. With any, this is not shown. */
    corrections,
    mode,
    gateway,
    clock,
    endpoints: endpoints.data.toReversed(),
    totals,
    recent: recent ?? totals,
    pending,
    paid: paid?.data ?? [],
    refunds: { ...refunds, data: [...refunds.data, ...olderPending] },
    subscriptions,
    log,
    /** The other mode, if only that has what is searched for. */
    foundIn: elsewhere && elsewhere.data.length > 0 ? other : undefined,
    event,
  };
}

export type Snapshot = Awaited<ReturnType<typeof load>>;
