// One subscription's periods, invoices and events, on a line of time.

import type { SubscriptionDetail } from "../../control/responses.ts";
import { DAY_MS } from "../../shared/time.ts";
import { useBoard } from "../state/board.ts";

const PERIODS_SHOWN = 13;

type Event = SubscriptionDetail["events"][number];

const dayOf = (iso: string) => iso.slice(0, 10);

/** A day's events share a mark, since a renewal's come within an hour. Oldest first. */
function byDay(events: Event[]): Event[][] {
  const days = new Map<string, Event[]>();
  for (const event of events.toReversed()) days.set(dayOf(event.at), [...(days.get(dayOf(event.at)) ?? []), event]);
  return [...days.values()];
}

export function Line({ subscription }: { subscription: SubscriptionDetail }) {
  const { go } = useBoard();
  const { invoices, events, now, period_end, ended_at } = subscription;
  const shown = invoices.slice(0, PERIODS_SHOWN).toReversed();
  const first = shown[0]?.created_at ?? subscription.created_at;
  const last = [period_end, ended_at ?? now].sort()[1] as string;
  const [start, length] = [Date.parse(first), Math.max(DAY_MS, Date.parse(last) - Date.parse(first))];
  const place = (iso: string) => (100 * Math.min(length, Math.max(0, Date.parse(iso) - start))) / length;
  const days = byDay(events.filter(({ at }) => at >= first || subscription.clock_id));
  return (
    <div class="life">
      <ol class="periods" aria-label="Invoices">
        {shown.map(({ id, status, amount_text, period_start, period_end, reason, attempts }) => {
          const words = `${amount_text} ${status}${status === "open" && attempts > 0 ? `, try ${attempts} failed` : ""}`;
          const style = { left: `${place(period_start)}%`, width: `${place(period_end) - place(period_start)}%` };
          return (
            <li
              key={id}
              class={`${status} ${reason}`}
              style={style}
              title={`${words}, ${dayOf(period_start)} to ${dayOf(period_end)}`}
            >
              {words}
            </li>
          );
        })}
      </ol>
      <ol class="marks" aria-label="Events">
        {days.map((day) => {
          const { id, at, type } = day.find((each) => /failed|deleted/.test(each.type)) ?? (day.at(-1) as Event);
          const words = `${dayOf(at)}: ${[...new Set(day.map((each) => each.type))].join(", ")}`;
          return (
            <li key={id} style={{ left: `${place(at)}%` }}>
              <button
                type="button"
                class={/failed|deleted/.test(type) ? "bad" : ""}
                aria-label={words}
                title={words}
                onClick={() => go({ event: id })}
              />
            </li>
          );
        })}
      </ol>
      {!ended_at && <span class="today" style={{ left: `${place(now)}%` }} title="Now" />}
      <p class="entry-title">
        <small>{dayOf(first)}</small>
        <small>{dayOf(last)}</small>
      </p>
    </div>
  );
}
