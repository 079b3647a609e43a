import type { Summary, Tally } from "../../control/responses.ts";
import { percent } from "../../shared/text.ts";
import { DELIVERY_STATUSES } from "../../shared/vocabulary.ts";
import { table } from "./table.ts";

export function summaryTable(summary: Summary): string {
  const cells = ({ counts, success_rate }: Tally) => [
    ...DELIVERY_STATUSES.map((status) => counts[status]),
    percent(success_rate),
  ];
  return table(
    ["ENDPOINT", "MODE", ...DELIVERY_STATUSES.map((status) => status.toUpperCase()), "SUCCESS"],
    [
      ...summary.endpoints.map((each) => [each.endpoint_name, each.mode, ...cells(each)]),
      ["(all)", "", ...cells(summary)],
    ],
  );
}
