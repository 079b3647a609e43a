import type { ComponentChildren } from "preact";
import type { Timeline } from "../../control/report.ts";
import { shortAnswer } from "../../control/words.ts";
import { counted, excerpt, times } from "../../shared/text.ts";
import { AttemptDetail, Block } from "../attempt/detail.tsx";
import { Status } from "../parts/status.tsx";
import { folded, orderOf, type Request, type Row, rowsOf } from "./folding.ts";

/** An order goes by its scenario's name for it, or else by a number. */
function orderNames({ moments, names }: Timeline): Map<string | undefined, string> {
  const orders = new Set(moments.flatMap((moment) => ("order" in moment && moment.order ? [moment.order] : [])));
  const unnamed = [...orders].filter((order) => !names.has(order));
  return new Map(
    [...names, ...unnamed.map((order, index) => [order, String(index + 1)] as const)].map(([order, name]) => [
      order,
      /^order/i.test(name) ? name : `order ${name}`,
    ]),
  );
}

/** Only what a finding rests on is red. A refusal may be just what was wanted. */
const Answer = ({ attempt, harm }: Pick<Request, "attempt" | "harm">) => (
  <>
    <Status of={harm ? "exhausted" : attempt.acknowledged ? "delivered" : "pending"} words={shortAnswer(attempt)} />
    {harm && <strong class="harm">The harm: {harm}</strong>}
  </>
);

function wordsOf(row: Row): { line: ComponentChildren; more?: ComponentChildren } {
  switch (row.kind) {
    case "request": {
      const { what, attempt, body, isOpen, harm } = row;
      const line = (
        <>
          Sent {what}
          {attempt.fault && `, under the fault ${attempt.fault}`} {!isOpen && <Answer attempt={attempt} harm={harm} />}
        </>
      );
      return { line, more: <AttemptDetail attempt={attempt} body={body} /> };
    }
    case "answer":
      return { line: [`Answer to ${row.what} `, <Answer key="answer" attempt={row.attempt} harm={row.harm} />] };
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

interface Place {
  start: number;
  names: Map<string | undefined, string>;
}

function Line({ row, line, more, place }: { row: Row; place: Place } & ReturnType<typeof wordsOf>) {
  const order = orderOf(row);
  const cells = (
    <>
      <time>{Math.round(row.at - place.start).toLocaleString("en")} ms</time>
      <small title={order}>{place.names.get(order)}</small>
      <span>{line}</span>
    </>
  );
  const isHarmful = row.harm || (row.kind === "effects" && row.reading.effects > 1);
  return (
    <li class={`is-${row.kind}${isHarmful ? " is-harmful" : ""}`}>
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
}

function Run({ rows, place }: { rows: Row[]; place: Place }) {
  const requests = rows.filter((row) => row.kind === "request");
  const orders = new Set(rows.flatMap((row) => orderOf(row) ?? []));
  const about = orders.size === 1 ? place.names.get([...orders][0]) : counted(orders.size, "order");
  const what = requests.length > 0 ? counted(requests.length, "request") : counted(rows.length, "line");
  return (
    <li class="is-run">
      <details>
        <summary class="moment">
          <time>{Math.round((rows[0]?.at ?? 0) - place.start).toLocaleString("en")} ms</time>
          <small />
          <span>{orders.size > 0 ? `${what} about ${about}` : what}</span>
        </summary>
        <ol>
          {rows.map((row) => (
            <Line key={row.at} row={row} place={place} {...wordsOf(row)} />
          ))}
        </ol>
      </details>
    </li>
  );
}

export function TimelineView({ timeline }: { timeline: Timeline }) {
  const rows = rowsOf(timeline);
  const place = { start: rows[0]?.at ?? 0, names: orderNames(timeline) };
  return (
    <ol class="timeline">
      {timeline.dropped > 0 && <li class="padded quiet">It leaves out {counted(timeline.dropped, "earlier line")}.</li>}
      {folded(rows).map((each) =>
        Array.isArray(each) ? (
          <Run key={each[0]?.at} rows={each} place={place} />
        ) : (
          <Line key={each.at} row={each} place={place} {...wordsOf(each)} />
        ),
      )}
    </ol>
  );
}
