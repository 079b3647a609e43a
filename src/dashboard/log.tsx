import { useLayoutEffect, useRef } from "preact/hooks";
import type { Delivery } from "../control/responses.ts";
import { readableTime } from "../shared/time.ts";
import { DELIVERY_STATUSES } from "../shared/vocabulary.ts";
import { Card } from "./parts/card.tsx";
import { Status, statusWords } from "./parts/status.tsx";
import { nextAttemptIn } from "./parts/times.ts";
import { useBoard } from "./state/board.ts";
import { cursorsOf, isFiltered, type View } from "./state/view.ts";

function Filters() {
  const { view, go, totals } = useBoard();
  const search = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (search.current) search.current.value = view.q ?? "";
  }, [view.q]);
  const filter = (changes: Partial<View>) =>
    go({ q: search.current?.value.trim(), ...changes, after: undefined, event: undefined });
  return (
    <div class="buttons filters">
      <input
        ref={search}
        type="search"
        aria-label="Event or order id"
        placeholder="Event or order id"
        onChange={() => filter({})}
        onKeyDown={({ key }) => key === "Enter" && filter({})}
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
  const { gateway, go, event, now } = useBoard();
  const { id, event_id, event_type, external_id, endpoint_name, status, attempt_count, max_attempts, created_at } =
    delivery;
  const showLadder = () => {
    go({ event: event_id });
    document.querySelector<HTMLElement>('[aria-label="Ladder"]')?.focus({ preventScroll: true });
    scrollTo({ top: 0 });
  };
  return (
    <tr aria-current={event?.id === event_id}>
      <td>
        <Status of={status} />
      </td>
      <td class="wrapped">{endpoint_name ?? "–"}</td>
      <td class="wrapped">
        <button type="button" class="link" title="Show its ladder" onClick={showLadder}>
          {external_id ?? (delivery.payment_id ? `(payment …${delivery.payment_id.slice(-8)})` : "(ping)")}
        </button>
      </td>
      <td class="optional quiet wrapped">{event_type}</td>
      <td class="optional quiet">{readableTime(created_at, gateway.time_zone).slice(5)}</td>
      <td class="optional">{nextAttemptIn(delivery, now)}</td>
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

/** The cursor of the page that starts with this row. Ids count up. */
const justAbove = ({ id }: Delivery) => id.replace(/\d+$/, (number) => String(Number(number) + 1));

function Pager() {
  const { log, loadedFor, go } = useBoard();
  const [cursors, first, last] = [cursorsOf(loadedFor), log.data[0], log.data.at(-1)];
  const turnTo = (trail: string[]) => go({ after: trail.join(".") });
  const button = (words: string, trail: string[] | false | undefined) => (
    <button type="button" class={trail ? "" : "off"} aria-disabled={!trail} onClick={() => trail && turnTo(trail)}>
      {words}
    </button>
  );
  const isFollowing = cursors.length === 0;
  return (
    <div class="buttons pager">
      <small>{isFollowing ? "New deliveries come in at the top." : "Newer deliveries are not shown."}</small>
      {isFollowing ? button("Hold still", first && [justAbove(first)]) : button("Newest", [])}
      {button("Newer", !isFollowing && cursors.slice(0, -1))}
      {button("Older", log.has_more && last && [...cursors, last.id])}
    </div>
  );
}

function Empty() {
  const { loadedFor, foundIn, go } = useBoard();
  if (!foundIn)
    return (
      <p class="empty">
        {isFiltered(loadedFor)
          ? "No delivery in this mode matches. An id has to be given whole, or as the log shows it."
          : "Each event gets a row here for each endpoint."}
      </p>
    );
  return (
    <p class="empty">
      That is in {foundIn} mode.{" "}
      <button type="button" class="link" onClick={() => go({ mode: foundIn, endpoint: undefined })}>
        Show it
      </button>
    </p>
  );
}

export function Log() {
  const { log, loadedFor } = useBoard();
  return (
    <Card name="Deliveries" tools={<Filters />}>
      {(log.has_more || loadedFor.after) && <Pager />}
      {log.data.length === 0 ? (
        <Empty />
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
          <tbody>
            {log.data.map((delivery) => (
              <LogRow key={delivery.id} delivery={delivery} />
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}
