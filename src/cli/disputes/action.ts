import { badInput } from "../../shared/errors.ts";
import { clientOf, type RemoteFlags } from "../flags/remote.ts";
import { print } from "../output/print.ts";
import { newestPaid } from "../payments/newest.ts";

export async function open(given: string | undefined, flags: RemoteFlags): Promise<void> {
  const client = clientOf(flags);
  const id =
    given ?? (await newestPaid(client, "to dispute", ({ dispute, refunded, amount }) => !dispute && refunded < amount));
  const payment = await client.disputes.open(id);
  print(flags, payment, () => `The payment ${id} is disputed. End that with: hookladder disputes resolve lost`);
}

export async function resolve(status: string, given: string | undefined, flags: RemoteFlags): Promise<void> {
  const ending = (["won", "lost"] as const).find((each) => each === status.toLowerCase());
  if (!ending) throw badInput("Give won or lost first, as in: hookladder disputes resolve lost [PAYMENT]");
  const client = clientOf(flags);
  const id = given ?? (await newestPaid(client, "with an open dispute", ({ dispute }) => dispute === "open"));
  print(flags, await client.disputes.resolve(id, ending), () => `The dispute of ${id} is ${ending}.`);
}
