// A subscriber's history, drawn as stops along a line.

import type { HistoryLine } from "../../control/report.ts";
import { dayOf } from "../../shared/calendar.ts";

export const HistoryView = ({ lines }: { lines: HistoryLine[] }) => (
  <ol class="history" aria-label="The subscriber's history">
    {lines.map(({ at, text, delivery, isDelivery, isVerdict }) => (
      <li key={at + text} class={isVerdict ? "verdict" : isDelivery || delivery ? "disturbed" : undefined}>
        <time dateTime={at}>{isVerdict ? "Today" : dayOf(Date.parse(at))}</time>
        <strong>{text}</strong>
        {delivery && <span class="quiet">{delivery}</span>}
      </li>
    ))}
  </ol>
);
