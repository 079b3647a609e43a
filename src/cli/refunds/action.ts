import { badInput, notFound } from "../../shared/errors.ts";
import { parseAmount, parseCount, refuseRupiah } from "../../shared/input/amount.ts";
import { excerpt } from "../../shared/text.ts";
import { readableTime } from "../../shared/time.ts";
import type { RefundAnswer, RefundStatus } from "../../shared/vocabulary.ts";
import { readFlag } from "../flags/read.ts";
import { clientOf, type RemoteFlags, zoneOf } from "../flags/remote.ts";
import { print } from "../output/print.ts";
import { pageTable } from "../output/table.ts";
import { newestPaid } from "../payments/newest.ts";

interface ListFlags extends RemoteFlags {
  status?: RefundStatus;
  paymentId?: string;
  limit?: string;
  startingAfter?: string;
}

const WHAT_HAPPENS: Record<RefundAnswer, string> = {
  succeeded: "succeed.",
  refused: "be refused, and nothing will be refunded.",
  unresolved: "be left pending. End it with: hookladder refunds resolve succeeded",
};

export async function list(flags: ListFlags): Promise<void> {
  const page = await clientOf(flags).refunds.list({
    mode: flags.mode,
    status: flags.status,
    payment_id: flags.paymentId,
    limit: readFlag("--limit", flags.limit, parseCount),
    starting_after: flags.startingAfter,
  });
  const zone = await zoneOf(flags);
  print(flags, page, () =>
    pageTable(page, "No refunds.", ["ID", "MODE", "STATUS", "AMOUNT", "ORDER", `CREATED (${zone.name})`], (each) => [
      each.id,
      each.mode,
      each.status,
      each.amount_text,
      excerpt(each.external_id ?? each.payment_id),
      readableTime(each.created_at, zone),
    ]),
  );
}

export async function create(given: string | undefined, flags: RemoteFlags & { amount?: string }): Promise<void> {
  const [client, amount] = [clientOf(flags), readFlag("--amount", flags.amount, parseAmount)];
  if (flags.amount) refuseRupiah(flags.amount, (await client.gateway()).amount_decimals);
  const payment_id = given ?? (await newestPaid(client, "to refund", (each) => each.refunded < each.amount));
  const refund = await client.refunds.create({ payment_id, amount });
  print(
    flags,
    refund,
    () =>
      `The refund ${refund.id} of ${refund.amount_text} ${refund.status === "pending" ? "is pending" : "has succeeded"}.`,
  );
}

export async function next(answer: RefundAnswer, flags: RemoteFlags): Promise<void> {
  const staged = await clientOf(flags).refunds.next(answer);
  print(flags, staged, () => `The next refund will ${WHAT_HAPPENS[staged.answer]}`);
}

export async function resolve(status: string, given: string | undefined, flags: RemoteFlags): Promise<void> {
  const ending = (["succeeded", "failed"] as const).find((each) => each === status.toLowerCase());
  if (!ending) throw badInput("Give succeeded or failed first, as in: hookladder refunds resolve failed [ID]");
  const { refunds } = clientOf(flags);
  const id = given ?? (await refunds.list({ status: "pending", limit: 1 })).data[0]?.id;
  if (id === undefined) throw notFound("No refund is pending.");
  const refund = await refunds.resolve(id, ending);
  print(flags, refund, () => `The refund ${id} of ${refund.amount_text} has ${ending}.`);
}
