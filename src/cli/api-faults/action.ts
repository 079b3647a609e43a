import type { ApiFault } from "../../control/responses.ts";
import { describeFault } from "../../control/words.ts";
import { parseCount } from "../../shared/input/amount.ts";
import { readFlag } from "../flags/read.ts";
import type { RemoteFlags } from "../flags/remote.ts";
import { clientOf } from "../flags/remote.ts";
import { print } from "../output/print.ts";

type FaultFlags = RemoteFlags & Partial<Record<"for" | "times" | "status", string>>;

const line = (fault: ApiFault) => `Payment API: ${describeFault(fault, "call")}`;

export async function add(kind: ApiFault["kind"], flags: FaultFlags): Promise<void> {
  const [times, status] = (["times", "status"] as const).map((name) => readFlag(`--${name}`, flags[name], parseCount));
  const fault = await clientOf(flags).apiFaults.add({ kind, for: flags.for, times, status });
  print(flags, fault, () => line(fault));
}

export async function list(flags: RemoteFlags): Promise<void> {
  const page = await clientOf(flags).apiFaults.list();
  print(flags, page, () => (page.data.length > 0 ? page.data.map(line) : "No fault."));
}

export async function clear(flags: RemoteFlags): Promise<void> {
  const page = await clientOf(flags).apiFaults.clear();
  print(flags, page, () => (page.data[0] ? `Cleared ${page.data[0].kind} on the payment API.` : "No fault to clear."));
}
