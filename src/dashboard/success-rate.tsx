import type { Tally } from "../control/responses.ts";
import { counted, percent } from "../shared/text.ts";
import { Card } from "./parts/card.tsx";
import { useBoard } from "./state/board.ts";
import { WINDOWS } from "./state/view.ts";

const sumOf = ({ counts }: Tally) => Object.values(counts).reduce((sum, count) => sum + count, 0);

function Rate({ name, tally }: { name: string; tally: Tally }) {
  const { success_rate, counts } = tally;
  const untried = counts.held > 0 ? `${counts.held.toLocaleString("en")} held` : "none tried";
  const detail = success_rate === null ? untried : `${counts.delivered.toLocaleString("en")} delivered`;
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <strong>{success_rate === null ? "–" : percent(success_rate)}</strong>
        <small>{sumOf(tally) === 0 ? "none created" : detail}</small>
      </dd>
    </div>
  );
}

export function SuccessRate() {
  const { recent, totals, view, loadedFor, go } = useBoard();
  const older = sumOf(totals) - sumOf(recent);
  const windows = (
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
  );
  return (
    <Card name="Success rate" tools={windows}>
      <dl class="rates">
        <Rate name="Overall" tally={recent} />
        {recent.endpoints.map((each) => (
          <Rate key={each.endpoint_id} name={each.endpoint_name} tally={each} />
        ))}
      </dl>
      {older > 0 && (
        <footer>
          <small>
            This counts the deliveries created in the {WINDOWS[loadedFor.window]?.toLowerCase()} of simulated time. It
            leaves out {counted(older, "older one")}.
          </small>
        </footer>
      )}
    </Card>
  );
}
