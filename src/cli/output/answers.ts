import chalk from "chalk";
import type { DeliveryDetail } from "../../control/responses.ts";
import { describeProgress, failureDetail, shortAnswer } from "../../control/words.ts";
import { inStatusColour } from "./print.ts";

/** How each endpoint last answered, and where its delivery stands. */
export function answerLines(deliveries: DeliveryDetail[]): string[] {
  const width = Math.max(...deliveries.map(({ endpoint_name }) => endpoint_name?.length ?? 0));
  return deliveries.flatMap((delivery) => {
    if (delivery.endpoint_name === null) {
      return [
        `  No ${delivery.mode} endpoint with a URL takes ${delivery.event_type}. Add one: hookladder endpoints add NAME URL`,
      ];
    }
    const last = delivery.attempts.at(-1);
    const answer = last
      ? `${shortAnswer(last)}${last.fault ? ` (fault: ${last.fault})` : ` in ${last.duration_ms} ms`}  `
      : "";
    const outcome = inStatusColour(delivery, describeProgress(delivery, last?.at ?? delivery.created_at));
    const line = `  ${chalk.bold(delivery.endpoint_name.padEnd(width))}  ${answer}${outcome}  ${chalk.dim(delivery.id)}`;
    const detail = last && failureDetail(last);
    return detail ? [line, `    ${detail}`] : [line];
  });
}
