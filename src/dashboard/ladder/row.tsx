import type { Attempt, EventCopy } from "../../control/responses.ts";
import { rungOf, shortAnswer } from "../../control/words.ts";
import { readableTime, spanBetween } from "../../shared/time.ts";
import { Icon, Status } from "../parts/status.tsx";
import { nextAttemptIn } from "../parts/times.ts";
import { useBoard } from "../state/board.ts";
import { type Axis, atShare, type RungTime, widthOfLabel, withRoom } from "./axis.ts";

/** A mark and the space after it. */
export const MARK_PX = 24;

interface RowProps {
  copy: EventCopy;
  axis: Axis & { rungTime: RungTime };
}

const placeOf = ({ copy, axis }: RowProps, { rung, at }: Pick<Attempt, "rung" | "at">) =>
  axis.place(axis.rungTime(copy, rung, at));

interface Group {
  place: number;
  /** Whether it stands to the right of another at the same place. */
  isBeside: boolean;
  last: Attempt;
  attempts: Attempt[];
}

/** Requests at one moment share a mark, but a success and a failure never do. */
export function groupsOf(row: RowProps): Group[] {
  const groups: Group[] = [];
  for (const attempt of row.copy.attempts) {
    const place = placeOf(row, attempt);
    const there = groups.filter((group) => group.place === place);
    const alike = there.find(({ last }) => last.acknowledged === attempt.acknowledged);
    if (alike) Object.assign(alike, { last: attempt, attempts: [...alike.attempts, attempt] });
    else groups.push({ place, isBeside: there.length > 0, last: attempt, attempts: [attempt] });
  }
  return groups;
}

function labelOf({ last, attempts }: Group): string {
  const isMixed = attempts.some((attempt) => shortAnswer(attempt) !== shortAnswer(last));
  const answer = isMixed ? "" : shortAnswer(last).replace("connection ", "").split(" ")[0];
  return `${answer}${attempts.length > 1 ? ` ×${attempts.length}` : ""}`.trim();
}

function Mark({ copy, group, label }: { copy: EventCopy; group: Group; label: string | undefined }) {
  const { go } = useBoard();
  const { last: attempt, attempts, place, isBeside } = group;
  const status = attempt.acknowledged ? "delivered" : "exhausted";
  const fault = attempt.fault ? `, fault ${attempt.fault}` : "";
  const others = attempts.length > 1 ? `, the last of ${attempts.length} requests` : "";
  const words = `${copy.endpoint_name}, ${rungOf(attempt, copy)}, +${spanBetween(copy.created_at, attempt.at)}: ${shortAnswer(attempt)}${fault}${others}`;
  return (
    <button
      type="button"
      class={`mark ${status}`}
      style={{ left: atShare(place), marginLeft: isBeside ? `${MARK_PX}px` : undefined }}
      aria-label={words}
      title={words}
      onClick={() => go({ event: copy.event_id, delivery: copy.id, attempt: String(attempt.number) })}
    >
      <Icon of={status} />
      {label && <small>{label}</small>}
    </button>
  );
}

/** A label may run past the end of its span, and is left out where another has done so. */
function Spans({ copy, axis, widthPx }: RowProps & { widthPx: number }) {
  const { gateway, now } = useBoard();
  const takenPx = { held: 0, fault: 0 };
  return copy.spans.map(({ kind, started_at, ended_at }) => {
    const from = axis.place(Date.parse(started_at));
    const to = ended_at ? axis.place(Date.parse(ended_at)) : 1;
    const words = kind === "held" ? "held" : `fault: ${kind}`;
    const line = kind === "held" ? kind : "fault";
    const leftPx = Math.max(0, Math.min(from * widthPx, widthPx - widthOfLabel(words)));
    const hasRoom = leftPx >= takenPx[line];
    if (hasRoom) takenPx[line] = leftPx + widthOfLabel(words);
    const title = `${words}, from ${readableTime(started_at, gateway.time_zone)}${ended_at ? ` ${Date.parse(ended_at) > now ? "until" : "to"} ${readableTime(ended_at, gateway.time_zone)}` : ""}`;
    return (
      <div
        key={`${kind}${started_at}`}
        class={kind === "held" ? "span hold" : "span fault"}
        style={{ left: atShare(from), width: atShare(to - from) }}
        title={title}
      >
        {hasRoom && <small style={{ marginLeft: `${leftPx - from * widthPx}px` }}>{words}</small>}
      </div>
    );
  });
}

export function Row({ copy, axis, widthPx }: RowProps & { widthPx: number }) {
  const { now } = useBoard();
  const groups = groupsOf({ copy, axis });
  const labels = withRoom(
    groups.map((group) => ({ group, text: labelOf(group), x: group.place * widthPx + (group.isBeside ? MARK_PX : 0) })),
  );
  const reached = Math.max(0, ...copy.attempts.map((attempt) => placeOf({ copy, axis }, attempt)));
  return (
    <li class={copy.next_attempt_at || copy.status === "held" ? "rail unfinished" : "rail"}>
      <div class="rail-name">
        <strong>{copy.endpoint_name ?? "No endpoint"}</strong>
        <span>
          <Status of={copy.status} />
          {copy.next_attempt_at && <small> {nextAttemptIn(copy, now)}</small>}
        </span>
      </div>
      <div class="track">
        <Spans copy={copy} axis={axis} widthPx={widthPx} />
        <div class="climbed" style={{ width: atShare(reached) }} />
        <div class="now-line" style={{ left: atShare(axis.place(now)) }} />
        {copy.planned_attempts.map((at, index) => {
          const words = `${copy.endpoint_name}, attempt ${copy.attempt_count + index + 1} planned at +${spanBetween(copy.created_at, at)}`;
          return (
            <span
              key={at}
              class="mark planned"
              role="img"
              aria-label={words}
              title={words}
              style={{ left: atShare(placeOf({ copy, axis }, { at, rung: copy.attempt_count + index + 1 })) }}
            >
              {copy.attempt_count + index + 1}
            </span>
          );
        })}
        {groups.map((group) => (
          <Mark
            key={group.attempts[0]?.number}
            copy={copy}
            group={group}
            label={labels.find((label) => label.group === group)?.text}
          />
        ))}
      </div>
    </li>
  );
}
