import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { isoTime, readableTime } from "../../shared/time.ts";
import { Icon } from "../parts/status.tsx";
import { roughSpan } from "../parts/times.ts";
import { useBoard } from "../state/board.ts";
import { type Axis, atShare, labelledStops, ladderAxis } from "./axis.ts";
import { Row } from "./row.tsx";

const CHARACTER_PX = 8.5;

function Ticks({ axis, start }: { axis: Axis; start: number }) {
  const { now } = useBoard();
  const track = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(600);
  const labelOf = (stop: number) => (stop === start ? "0" : `+${roughSpan(stop - start)}`);
  const labelWidth = (stop: number) => (Math.max(labelOf(stop).length, 4) * CHARACTER_PX) / width;
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setWidth(entry.contentRect.width));
    if (track.current) observer.observe(track.current);
    return () => observer.disconnect();
  }, []);
  return (
    <div class="rail ticks">
      <small class="rail-name">Since the event, and WIB</small>
      <div class="track" ref={track}>
        {labelledStops(axis, labelWidth).map((stop) => (
          <span key={stop} class="tick" style={{ left: atShare(axis.place(stop)) }}>
            {labelOf(stop)}
            <small>{readableTime(isoTime(stop)).slice(11, 16)}</small>
          </span>
        ))}
        <span class="now-flag" style={{ left: atShare(axis.place(now)) }}>
          now
        </span>
      </div>
    </div>
  );
}

function FirstSteps() {
  const { endpoints, gateway, view } = useBoard();
  const hasUrl = endpoints.some(({ url }) => url);
  return (
    <ol class="first-steps">
      <li class={hasUrl ? "done" : ""}>
        <strong>Add an endpoint{hasUrl && " (done)"}</strong>Give it your handler's URL, and give your handler its
        secret.
      </li>
      <li>
        <strong>Make a payment</strong>Use the form on this page, or run{" "}
        <code>hookladder pay{view.mode === "live" && " --mode live"}</code>.
      </li>
      <li>
        <strong>Move the clock</strong>Drain plays {gateway.retries_for} of retries in a moment. Each attempt shows up
        here.
      </li>
    </ol>
  );
}

export function Ladder() {
  const { event, view, go, now, totals } = useBoard();
  const [first] = event?.deliveries ?? [];
  if (!event || !first) {
    const isLogEmpty = Object.values(totals.counts).every((count) => count === 0);
    return (
      <section class="card" aria-label="Ladder">
        <header>
          <h2>{isLogEmpty ? `No ${view.mode} events yet` : "Ladder"}</h2>
        </header>
        {isLogEmpty ? <FirstSteps /> : <p class="empty">Choose an event in the log to see its ladder.</p>}
      </section>
    );
  }
  const start = Date.parse(first.created_at);
  const axis = ladderAxis(event.deliveries, start, now);
  return (
    <section class="card" aria-label="Ladder">
      <header>
        <div>
          <h2>
            {first.event_type}
            {first.external_id && <span class="quiet"> for {first.external_id}</span>}
          </h2>
          <small>
            <code>{event.id}</code> · {readableTime(first.created_at)}
          </small>
        </div>
        {view.event ? (
          <button type="button" onClick={() => go({ event: undefined })}>
            Follow the log
          </button>
        ) : (
          <small>Following the log</small>
        )}
      </header>
      <div class="ladder">
        <Ticks axis={axis} start={start} />
        <ul>
          {event.deliveries.map((copy) => (
            <Row key={copy.id} copy={copy} axis={axis} />
          ))}
        </ul>
      </div>
      <footer class="legend">
        <span>
          <i class="mark delivered">
            <Icon of="delivered" />
          </i>
          2xx
        </span>
        <span>
          <i class="mark exhausted">
            <Icon of="exhausted" />
          </i>
          Failed
        </span>
        <span>
          <i class="mark planned" />
          Planned
        </span>
        <span>
          <i class="span hold" />
          Held
        </span>
        <span>
          <i class="span fault" />
          Fault
        </span>
        <span class="aside">Long gaps are compressed</span>
      </footer>
    </section>
  );
}
