import type { Tally } from "../control/responses.ts";
import { percent } from "../shared/text.ts";
import { useBoard } from "./state/board.ts";
import { WINDOWS } from "./state/view.ts";

function Rate({ name, tally: { success_rate, counts } }: { name: string; tally: Tally }) {
  const detail =
    success_rate === null
      ? counts.held > 0
        ? `${counts.held.toLocaleString("en")} held`
        : "none tried"
      : `${counts.delivered.toLocaleString("en")} delivered`;
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <strong>{success_rate === null ? "–" : percent(success_rate)}</strong>
        <small>{detail}</small>
      </dd>
    </div>
  );
}

export function SuccessRate() {
  const { recent, view, go } = useBoard();
  return (
    <section class="card" aria-label="Success rate">
      <header>
        <h2>Success rate</h2>
        <select
          aria-label="Window"
          value={view.window}
          onChange={({ currentTarget }) => go({ window: currentTarget.value })}
        >
          {Object.entries(WINDOWS).map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </select>
      </header>
      <dl class="rates">
        <Rate name="Overall" tally={recent} />
        {recent.endpoints.map((each) => (
          <Rate key={each.endpoint_id} name={each.endpoint_name} tally={each} />
        ))}
      </dl>
    </section>
  );
}
