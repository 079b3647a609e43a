import { formatRupiah, parseCount } from "../../input/amount.ts";
import type { PaymentStatus } from "../../provider/rules.ts";
import { excerpt } from "../../report/words.ts";
import { readableTime } from "../../time.ts";
import { print } from "../output.ts";
import { readFlag } from "../read-flag.ts";
import { clientOf, type RemoteFlags } from "../remote.ts";
import { pageTable } from "../table.ts";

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
  print(flags, page, () =>
    pageTable(page, "No payments.", ["ID", "MODE", "STATUS", "AMOUNT", "ORDER", "CREATED (WIB)"], (each) => [
      each.id,
      each.mode,
      each.status,
      formatRupiah(each.amount),
      excerpt(each.external_id ?? ""),
      readableTime(each.created_at),
    ]),
  );
}
