import type { Attempt, EventCopy } from "../../control/responses.ts";
import { rungOf, shortAnswer } from "../../control/words.ts";
import { readableTime, spanBetween } from "../../shared/time.ts";
import { Icon, Status } from "../parts/status.tsx";
import { dueIn } from "../parts/times.ts";
import { useBoard } from "../state/board.ts";
import { type Axis, atShare, type RungTime } from "./axis.ts";

interface RowProps {
  copy: EventCopy;
  axis: Axis & { rungTime: RungTime };
}

const placeOf = ({ copy, axis }: RowProps, { rung, at }: Pick<Attempt, "rung" | "at">) =>
  axis.place(axis.rungTime(copy, rung, at));

/** Copies and resends at one moment share a mark, which shows the best of them. */
function groupsOf({ copy, axis }: RowProps): Attempt[][] {
  const groups = new Map<number, Attempt[]>();
  for (const attempt of copy.attempts) {
    const place = placeOf({ copy, axis }, attempt);
    groups.set(place, [...(groups.get(place) ?? []), attempt]);
  }
  return [...groups.values()];
}

function Mark({ copy, axis, attempts }: RowProps & { attempts: Attempt[] }) {
  const { go } = useBoard();
  const attempt = attempts.findLast(({ acknowledged }) => acknowledged) ?? attempts.at(-1);
  if (!attempt) return null;
  const status = attempt.acknowledged ? "delivered" : "exhausted";
  const before = copy.attempts[attempt.number - 2];
  const isRepeat = attempts.length === 1 && before && shortAnswer(before) === shortAnswer(attempt);
  const fault = attempt.fault ? `, fault ${attempt.fault}` : "";
  const words = `${copy.endpoint_name}, ${rungOf(attempt, copy)}, +${spanBetween(copy.created_at, attempt.at)}: ${shortAnswer(attempt)}${fault}`;
  return (
    <button
      type="button"
      class={`mark ${status}`}
      style={{ left: atShare(placeOf({ copy, axis }, attempt)) }}
      aria-label={words}
      title={words}
      // Stops the ladder from moving on to a newer event under the keyboard.
      onFocus={() => go({ event: copy.event_id })}
      onClick={() => go({ event: copy.event_id, delivery: copy.id, attempt: String(attempt.number) })}
    >
      <Icon of={status} />
      <small class={isRepeat ? "repeated" : ""}>
        {shortAnswer(attempt).replace("connection ", "").split(" ")[0]}
        {attempts.length > 1 && ` ×${attempts.length}`}
      </small>
    </button>
  );
}

function Spans({ copy, axis }: RowProps) {
  const { now } = useBoard();
  return copy.spans.map(({ kind, started_at, ended_at }) => {
    const from = axis.place(Date.parse(started_at));
    const to = ended_at ? axis.place(Date.parse(ended_at)) : 1;
    const words = kind === "held" ? "held" : `fault: ${kind}`;
    const title = `${words}, from ${readableTime(started_at)}${ended_at ? ` ${Date.parse(ended_at) > now ? "until" : "to"} ${readableTime(ended_at)}` : ""}`;
    return (
      <div
        key={`${kind}${started_at}`}
        class={kind === "held" ? "span hold" : "span fault"}
        style={{ left: atShare(from), width: atShare(to - from) }}
        title={title}
      >
        <small>{words}</small>
      </div>
    );
  });
}

export function Row({ copy, axis }: RowProps) {
  const { now } = useBoard();
  const reached = Math.max(0, ...copy.attempts.map((attempt) => placeOf({ copy, axis }, attempt)));
  return (
    <li class={copy.next_attempt_at || copy.status === "held" ? "rail unfinished" : "rail"}>
      <div class="rail-name">
        <strong>{copy.endpoint_name ?? "No endpoint"}</strong>
        <span>
          <Status of={copy.status} />
          {copy.next_attempt_at && <small> {dueIn(copy.next_attempt_at, now)}</small>}
        </span>
      </div>
      <div class="track">
        <Spans copy={copy} axis={axis} />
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
        {groupsOf({ copy, axis }).map((attempts) => (
          <Mark key={attempts[0]?.number} copy={copy} axis={axis} attempts={attempts} />
        ))}
      </div>
    </li>
  );
}
