import type { Account } from "../../control/responses.ts";
import { assignmentOf } from "../flags/read.ts";
import { clientOf, type RemoteFlags } from "../flags/remote.ts";
import { print } from "../output/print.ts";
import { table } from "../output/table.ts";

function printAccount(flags: RemoteFlags, account: Account): void {
  const rows = Object.entries(account).map(([key, value]) => [key, String(value) || "(none)"]);
  print(flags, account, () => table(["KEY", "VALUE"], rows));
}

export const show = async (flags: RemoteFlags) => printAccount(flags, await clientOf(flags).account.get());

export const restore = async (flags: RemoteFlags) => printAccount(flags, await clientOf(flags).account.restore());

export async function set(assignments: string[], flags: RemoteFlags): Promise<void> {
  const changes = Object.fromEntries(assignments.map((each) => assignmentOf("account set", each)));
  printAccount(flags, await clientOf(flags).account.update(changes));
}
