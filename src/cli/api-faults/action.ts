import type { ApiFault } from "../../control/responses.ts";
import { describeFault } from "../../control/words.ts";
import { parseCount } from "../../shared/input/amount.ts";
import { readFlag } from "../flags/read.ts";
import { clientOf, type RemoteFlags, zoneOf } from "../flags/remote.ts";
import { print } from "../output/print.ts";

type FaultFlags = RemoteFlags & Partial<Record<"for" | "times" | "status", string>>;

async function printFault(flags: RemoteFlags, value: unknown, fault: ApiFault | undefined): Promise<void> {
  const zone = await zoneOf(flags);
  print(flags, value, () => (fault ? `Payment API: ${describeFault(fault, zone, "call")}` : "No fault."));
}

export async function add(kind: ApiFault["kind"], flags: FaultFlags): Promise<void> {
  const [times, status] = (["times", "status"] as const).map((name) => readFlag(`--${name}`, flags[name], parseCount));
  const fault = await clientOf(flags).apiFaults.add({ kind, for: flags.for, times, status });
  await printFault(flags, fault, fault);
}

export async function list(flags: RemoteFlags): Promise<void> {
  const page = await clientOf(flags).apiFaults.list();
  await printFault(flags, page, page.data[0]);
}

export async function clear(flags: RemoteFlags): Promise<void> {
  const page = await clientOf(flags).apiFaults.clear();
  print(flags, page, () => (page.data[0] ? `Cleared ${page.data[0].kind} on the payment API.` : "No fault to clear."));
}
