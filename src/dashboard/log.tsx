import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Delivery } from "../control/responses.ts";
import { readableTime } from "../shared/time.ts";
import { DELIVERY_STATUSES } from "../shared/vocabulary.ts";
import { Status, statusWords } from "./parts/status.tsx";
import { dueIn } from "./parts/times.ts";
import { useBoard } from "./state/board.ts";
import { isFiltered, type View } from "./state/view.ts";

function Filters() {
  const { view, go, totals } = useBoard();
  const search = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (search.current && search.current !== document.activeElement) search.current.value = view.q ?? "";
  }, [view.q]);
  const filter = (changes: Partial<View>) => go({ ...changes, after: undefined, event: undefined });
  return (
    <div class="buttons filters">
      <input
        ref={search}
        type="search"
        aria-label="Event or order id"
        placeholder="Event or order id"
        onChange={({ currentTarget }) => filter({ q: currentTarget.value.trim() })}
        onInput={({ currentTarget }) => currentTarget.value === "" && filter({ q: undefined })}
      />
      <select
        aria-label="Status"
        value={view.status ?? ""}
        onChange={({ currentTarget }) => filter({ status: currentTarget.value as View["status"] })}
      >
        <option value="">Any status</option>
        {DELIVERY_STATUSES.map((status) => (
          <option key={status} value={status}>
            {statusWords(status)}
          </option>
        ))}
      </select>
      <select
        aria-label="Endpoint"
        value={view.endpoint ?? ""}
        onChange={({ currentTarget }) => filter({ endpoint: currentTarget.value })}
      >
        <option value="">Any endpoint</option>
        {totals.endpoints.map(({ endpoint_id, endpoint_name }) => (
          <option key={endpoint_id} value={endpoint_id}>
            {endpoint_name}
          </option>
        ))}
      </select>
    </div>
  );
}

function LogRow({ delivery }: { delivery: Delivery }) {
  const { go, event, now } = useBoard();
  const {
    id,
    event_id,
    event_type,
    external_id,
    endpoint_name,
    status,
    attempt_count,
    max_attempts,
    next_attempt_at,
    created_at,
  } = delivery;
  const showLadder = () => {
    go({ event: event_id });
    scrollTo({ top: 0 });
  };
  return (
    <tr aria-current={event?.id === event_id}>
      <td>
        <Status of={status} />
      </td>
      <td class="clipped">{endpoint_name ?? "–"}</td>
      <td class="clipped">
        <button type="button" class="link" title="Show its ladder" onClick={showLadder}>
          {external_id ?? `…${event_id.slice(-8)}`}
        </button>
      </td>
      <td class="optional quiet">{event_type}</td>
      <td class="optional quiet">{readableTime(created_at).slice(5)}</td>
      <td class="optional">{next_attempt_at ? dueIn(next_attempt_at, now) : ""}</td>
      <td>
        <button
          type="button"
          class="link"
          aria-label={`Attempts of ${id}: ${attempt_count} of ${max_attempts}`}
          onClick={() => go({ event: event_id, delivery: id })}
        >
          {attempt_count} of {max_attempts}
        </button>
      </td>
    </tr>
  );
}

function Pager() {
  const { log, view, go } = useBoard();
  // Cursors only lead to older rows, so the way back is remembered.
  const [before, setBefore] = useState<Record<string, string | undefined>>({});
  const older = () => {
    const cursor = log.data.at(-1)?.id;
    if (!log.has_more || !cursor) return;
    setBefore({ ...before, [cursor]: view.after });
    go({ after: cursor });
  };
  return (
    <footer class="buttons pager">
      <button type="button" aria-disabled={!view.after} onClick={() => go({ after: view.after && before[view.after] })}>
        Newer
      </button>
      <button type="button" aria-disabled={!log.has_more} onClick={older}>
        Older
      </button>
    </footer>
  );
}

export function Log() {
  const { log, view } = useBoard();
  // While the keyboard is in the table its rows stay put, or new ones would push the focused row off the page.
  const [pinned, setPinned] = useState<Delivery[]>();
  const rows = pinned?.map((row) => log.data.find(({ id }) => id === row.id) ?? row) ?? log.data;
  const onFocusIn = ({ target }: FocusEvent) => (target as Element).matches(":focus-visible") && setPinned(rows);
  const onFocusOut = ({ currentTarget, relatedTarget }: FocusEvent) =>
    (currentTarget as Node).contains(relatedTarget as Node) || setPinned(undefined);
  return (
    <section class="card" aria-label="Deliveries">
      <header>
        <h2>Deliveries</h2>
        <Filters />
      </header>
      {rows.length === 0 ? (
        <p class="empty">
          {isFiltered(view)
            ? "No delivery matches. An id has to be given whole."
            : "Each event gets a row here for each endpoint."}
        </p>
      ) : (
        <table>
          <thead>
            <tr>
              <th>Status</th>
              <th>Endpoint</th>
              <th>Order</th>
              <th class="optional">Type</th>
              <th class="optional">Created</th>
              <th class="optional">Next</th>
              <th>Attempts</th>
            </tr>
          </thead>
          <tbody onFocusIn={onFocusIn} onFocusOut={onFocusOut}>
            {rows.map((delivery) => (
              <LogRow key={delivery.id} delivery={delivery} />
            ))}
          </tbody>
        </table>
      )}
      {(log.has_more || view.after) && <Pager />}
    </section>
  );
}
