import { parseCount } from "../../shared/input/amount.ts";
import { excerpt } from "../../shared/text.ts";
import { readableTime } from "../../shared/time.ts";
import type { PaymentStatus } from "../../shared/vocabulary.ts";
import { readFlag } from "../flags/read.ts";
import { clientOf, type RemoteFlags, zoneOf } from "../flags/remote.ts";
import { print } from "../output/print.ts";
import { pageTable } from "../output/table.ts";

interface ListFlags extends RemoteFlags {
  status?: PaymentStatus;
  externalId?: string;
  limit?: string;
  startingAfter?: string;
}

export async function list(flags: ListFlags): Promise<void> {
  const { mode, status, externalId, startingAfter } = flags;
  const limit = readFlag("--limit", flags.limit, parseCount);
  const page = await clientOf(flags).payments.list({
    mode,
    status,
    limit,
    external_id: externalId,
    starting_after: startingAfter,
  });
  const zone = await zoneOf(flags);
  print(flags, page, () =>
    pageTable(page, "No payments.", ["ID", "MODE", "STATUS", "AMOUNT", "ORDER", `CREATED (${zone.name})`], (each) => [
      each.id,
      each.mode,
      each.status,
      each.amount_text,
      excerpt(each.external_id ?? ""),
      readableTime(each.created_at, zone),
    ]),
  );
}

export async function cancel(id: string, flags: RemoteFlags): Promise<void> {
  const payment = await clientOf(flags).payments.cancel(id);
  print(flags, payment, () => `Canceled ${payment.id}. No event tells of that.`);
}
