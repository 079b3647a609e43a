import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { EventCopy } from "../../control/responses.ts";
import { readableTime } from "../../shared/time.ts";
import { Card } from "../parts/card.tsx";
import { Command } from "../parts/command.tsx";
import { Icon } from "../parts/status.tsx";
import { roughSpan } from "../parts/times.ts";
import { useBoard } from "../state/board.ts";
import { atShare, ladderAxis, leastWidth, withRoom } from "./axis.ts";
import { groupsOf, MARK_PX, Row } from "./row.tsx";

/** When the marks don't fit, it scrolls sideways. */
function Rails({ copies, start }: { copies: EventCopy[]; start: number }) {
  const { gateway, now } = useBoard();
  const track = useRef<HTMLDivElement>(null);
  const [widthPx, setWidthPx] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setWidthPx(entry.contentRect.width));
    if (track.current) observer.observe(track.current);
    return () => observer.disconnect();
  }, []);
  const axis = ladderAxis(copies, start, now);
  const hasPairs = copies.some((copy) => groupsOf({ copy, axis }).some(({ isBeside, place }) => isBeside && place < 1));
  const ticks = axis.stops.map((stop) => {
    const since = stop === start ? "0" : `+${roughSpan(stop - start)}`;
    const time = readableTime(stop, gateway.time_zone).slice(11, 16);
    return { stop, since, time, x: axis.place(stop) * widthPx, text: since.padEnd(time.length) };
  });
  const leastPx = leastWidth(axis, MARK_PX * (hasPairs ? 2 : 1));
  return (
    <div class="ladder" style={{ "--least-width": `${leastPx}px` }}>
      {widthPx > 0 && widthPx <= leastPx && <small class="scroll-hint">Scroll sideways for the rest.</small>}
      <div class="rail ticks">
        <small class="rail-name">Since the event, and {gateway.time_zone.name}</small>
        <div class="track" ref={track}>
          {withRoom(ticks).map(({ stop, since, time }) => (
            <span key={stop} class="tick" style={{ left: atShare(axis.place(stop)) }}>
              {since}
              <small>{time}</small>
            </span>
          ))}
          <span class="now-flag" style={{ left: atShare(axis.place(now)) }}>
            now
          </span>
        </div>
      </div>
      <ul>
        {copies.map((copy) => (
          <Row key={copy.id} copy={copy} axis={axis} widthPx={widthPx} />
        ))}
      </ul>
    </div>
  );
}

function FirstSteps() {
  const hasUrl = useBoard().endpoints.some(({ url }) => url);
  return (
    <ol class="first-steps">
      <li class={hasUrl ? "done" : ""}>
        <strong>Add an endpoint{hasUrl && " (done)"}</strong>Give it your handler's URL, and give your handler its
        secret.
      </li>
      <li>
        <strong>Make a payment</strong>Use the form on this page, or run <Command words="pay" />
      </li>
      <li>
        <strong>Move the clock</strong>Drain plays all the retries in a moment. Each attempt shows up here.
      </li>
    </ol>
  );
}

export function Ladder() {
  const { gateway, event, mode, loadedFor, go, totals } = useBoard();
  const [first] = event?.deliveries ?? [];
  if (!event || !first) {
    const isLogEmpty = Object.values(totals.counts).every((count) => count === 0);
    return (
      <Card name="Ladder" heading={isLogEmpty ? <h2>No {mode} events yet</h2> : undefined}>
        {isLogEmpty ? <FirstSteps /> : <p class="empty">Choose an event in the log to see its ladder.</p>}
      </Card>
    );
  }
  const heading = (
    <div>
      <h2>
        {first.event_type}
        {first.external_id && <span class="quiet"> for {first.external_id}</span>}
      </h2>
      <small>
        <code>{event.id}</code> · {readableTime(first.created_at, gateway.time_zone)}
      </small>
    </div>
  );
  const following = loadedFor.event ? (
    <button type="button" onClick={() => go({ event: undefined })}>
      Follow the log
    </button>
  ) : (
    <small>Following the log</small>
  );
  return (
    <Card name="Ladder" heading={heading} tools={following}>
      <Rails copies={event.deliveries} start={Date.parse(first.created_at)} />
      <footer class="legend">
        <span>
          <i class="mark delivered">
            <Icon of="delivered" />
          </i>
          Acknowledged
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
    </Card>
  );
}
