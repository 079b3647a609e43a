import type { StreamEvent } from "../../control/client/caller.ts";
import { callerFor } from "../../control/client/connect.ts";
import type { DeliveryFilter } from "../../control/requests.ts";
import { timeline } from "../../control/timeline.ts";
import { describeBulkResend } from "../../control/words.ts";
import { badInput } from "../../shared/errors.ts";
import { parseCount } from "../../shared/input/amount.ts";
import { counted, excerpt } from "../../shared/text.ts";
import { readableTime } from "../../shared/time.ts";
import type { DeliveryStatus } from "../../shared/vocabulary.ts";
import { readFlag } from "../flags/read.ts";
import { clientOf, type RemoteFlags, zoneOf } from "../flags/remote.ts";
import { answerLines } from "../output/answers.ts";
import { attemptLine, indent, inStatusColour, print } from "../output/print.ts";
import { summaryTable } from "../output/summary-table.ts";
import { pageTable } from "../output/table.ts";

interface LogFlags extends RemoteFlags {
  status?: DeliveryStatus;
  endpoint?: string;
  event?: string;
  externalId?: string;
  limit?: string;
  startingAfter?: string;
  window?: string;
}

function filterOf({ mode, status, endpoint, event, externalId }: LogFlags): DeliveryFilter {
  return { mode, status, endpoint_id: endpoint, event_id: event, external_id: externalId };
}

export async function list(flags: LogFlags): Promise<void> {
  const paging = { limit: readFlag("--limit", flags.limit, parseCount), starting_after: flags.startingAfter };
  const page = await clientOf(flags).deliveries.list({ ...filterOf(flags), ...paging });
  const zone = await zoneOf(flags);
  print(flags, page, () =>
    pageTable(
      page,
      "No deliveries.",
      ["ID", "ENDPOINT", "MODE", "STATUS", "ATTEMPTS", `NEXT (${zone.name})`, "TYPE", "ORDER", "EVENT"],
      (each) => [
        each.id,
        each.endpoint_name ?? "(none)",
        each.mode,
        inStatusColour(each),
        `${each.attempt_count} of ${each.max_attempts}`,
        each.next_attempt_at ? readableTime(each.next_attempt_at, zone) : "",
        each.event_type,
        excerpt(each.external_id ?? ""),
        each.event_id,
      ],
    ),
  );
}

export async function show(id: string, flags: RemoteFlags): Promise<void> {
  const delivery = await clientOf(flags).deliveries.get(id);
  const zone = await zoneOf(flags);
  const last = delivery.attempts.at(-1);
  const headers = Object.entries(last?.request_headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  print(flags, delivery, () => [
    `${delivery.id}  ${delivery.event_type} → ${delivery.endpoint_name ?? "no endpoint"} (${delivery.mode})  ${inStatusColour(delivery)}`,
    "",
    ...indent(timeline(delivery, zone)),
    "",
    ...(last ? ["Last request:", ...indent([`POST ${last.url}`, ...headers]), ""] : ["Body:"]),
    `  ${last?.request_body ?? delivery.body}`,
    ...(last?.response_body ? ["", "Last answer:", `  ${excerpt(last.response_body, 2000)}`] : []),
  ]);
}

export async function tail(flags: RemoteFlags): Promise<void> {
  const zone = await zoneOf(flags);
  const readerLeft = new AbortController();
  process.stdout.once("error", () => readerLeft.abort());
  const onEvent = (event: StreamEvent) => {
    if (event.type === "open") console.error("Waiting for attempts. Ctrl-C stops.");
    if (event.type === "lagged")
      console.error(`${counted(event.data.missed, "attempt")} came too fast to show; the log has them.`);
    if (event.type === "attempt") console.log(flags.json ? JSON.stringify(event.data) : attemptLine(event.data, zone));
  };
  await callerFor(flags.server, flags.token).watch(onEvent, { query: { attempts: true }, signal: readerLeft.signal });
}

export async function resend(id: string | undefined, flags: LogFlags): Promise<void> {
  const { deliveries } = clientOf(flags);
  const filter = filterOf(flags);
  const hasFilter = Object.values(filter).some((value) => value !== undefined);
  if (hasFilter === (id !== undefined))
    throw badInput("Give either a delivery's id, or filters such as --status exhausted.");
  if (id !== undefined) {
    const delivery = await deliveries.resend(id);
    return print(flags, delivery, () => [`Resent ${delivery.event_id}`, ...answerLines([delivery])]);
  }
  const namesItsOwnMode = flags.endpoint ?? flags.event;
  const result = await deliveries.resendAll({ ...filter, mode: filter.mode ?? (namesItsOwnMode ? undefined : "test") });
  print(flags, result, () => describeBulkResend(result));
}

export async function summary(flags: LogFlags): Promise<void> {
  const found = await clientOf(flags).deliveries.summary({ mode: flags.mode, window: flags.window });
  print(flags, found, () => summaryTable(found));
}

export async function prune(flags: RemoteFlags & { olderThan: string }): Promise<void> {
  const result = await clientOf(flags).deliveries.prune(flags.olderThan);
  print(flags, result, () => `Deleted ${counted(result.count, "finished delivery", "finished deliveries")}.`);
}
