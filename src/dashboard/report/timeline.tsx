import type { ComponentChildren } from "preact";
import type { Moment, Timeline } from "../../control/report.ts";
import { shortAnswer } from "../../control/words.ts";
import { counted, excerpt, times } from "../../shared/text.ts";
import { AttemptDetail, Block } from "../attempt/detail.tsx";
import { Status } from "../parts/status.tsx";

type Request = Extract<Moment, { kind: "request" }>;

/** A request's answer has a row of its own when something that matters came in between. */
type Row = (Moment & { isOpen?: boolean }) | (Omit<Request, "kind"> & { kind: "answer" });

function rowsOf({ moments }: Timeline): Row[] {
  const rows = moments.flatMap((moment): Row[] => {
    if (moment.kind !== "request") return [moment];
    const { at, endedAt = at } = moment;
    const isOverlapped = moments.some((other) => other.kind !== "output" && other.at > at && other.at < endedAt);
    return isOverlapped
      ? [
          { ...moment, isOpen: true },
          { ...moment, kind: "answer", at: endedAt },
        ]
      : [moment];
  });
  return rows.sort((a, b) => a.at - b.at);
}

/** An order goes by its scenario's name for it, or else by a number. */
function orderNames({ moments, names }: Timeline): Map<string | undefined, string> {
  const orders = new Set(moments.flatMap((moment) => ("order" in moment && moment.order ? [moment.order] : [])));
  const unnamed = [...orders].filter((order) => !names.has(order));
  return new Map([...names, ...unnamed.map((order, index) => [order, String(index + 1)] as const)]);
}

const Answer = ({ attempt }: Pick<Request, "attempt">) => (
  <Status of={attempt.acknowledged ? "delivered" : "exhausted"} words={shortAnswer(attempt)} />
);

function wordsOf(row: Row): { line: ComponentChildren; more?: ComponentChildren } {
  switch (row.kind) {
    case "request": {
      const { what, attempt, body, isOpen } = row;
      const line = (
        <>
          Sent {what}
          {attempt.fault && `, under the fault ${attempt.fault}`} {!isOpen && <Answer attempt={attempt} />}
        </>
      );
      return { line, more: <AttemptDetail attempt={attempt} body={body} /> };
    }
    case "answer":
      return { line: [`Answer to ${row.what} `, <Answer key="answer" attempt={row.attempt} />] };
    case "effects": {
      const { effects, state } = row.reading;
      const count = effects === 0 ? "Not fulfilled" : `Fulfilled ${times(effects)}`;
      return { line: <strong>{state === undefined ? count : `${count}, in the state "${state}"`}</strong> };
    }
    case "output":
      return { line: `Printed: ${excerpt(row.text, 80)}`, more: <Block title="Output" text={row.text} /> };
    case "step":
      return { line: `Step: ${row.text}` };
    default:
      return { line: row.text };
  }
}

export function TimelineView({ timeline }: { timeline: Timeline }) {
  const [rows, names] = [rowsOf(timeline), orderNames(timeline)];
  const start = rows[0]?.at ?? 0;
  return (
    <ol class="timeline">
      {timeline.dropped > 0 && <li class="padded quiet">It leaves out {counted(timeline.dropped, "earlier line")}.</li>}
      {rows.map((row) => {
        const { line, more } = wordsOf(row);
        const order = "order" in row ? row.order : undefined;
        const cells = (
          <>
            <time>{Math.round(row.at - start).toLocaleString("en")} ms</time>
            <small title={order}>{order && `order ${names.get(order)}`}</small>
            <span>{line}</span>
          </>
        );
        return (
          <li key={row.at} class={`is-${row.kind}`}>
            {more ? (
              <details>
                <summary class="moment">{cells}</summary>
                <div class="drawer-body">{more}</div>
              </details>
            ) : (
              <p class="moment">{cells}</p>
            )}
          </li>
        );
      })}
    </ol>
  );
}
