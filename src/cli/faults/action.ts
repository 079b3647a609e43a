import type { Fault } from "../../control/responses.ts";
import { describeFault } from "../../control/words.ts";
import { parseCount } from "../../shared/input/amount.ts";
import type { FaultKind } from "../../shared/vocabulary.ts";
import { readFlag } from "../flags/read.ts";
import { clientOf, type RemoteFlags, zoneOf } from "../flags/remote.ts";
import { print } from "../output/print.ts";

type FaultFlags = RemoteFlags & Partial<Record<"for" | "times" | "status" | "copies" | "by" | "event", string>>;

async function printFaults(flags: RemoteFlags, value: unknown, faults: Fault[]): Promise<void> {
  const zone = await zoneOf(flags);
  const lines = faults.map((fault) => `${fault.endpoint_name} (${fault.mode}): ${describeFault(fault, zone)}`);
  print(flags, value, () => lines.join("\n") || "No faults.");
}

async function inForce(endpoint: string | undefined, flags: RemoteFlags): Promise<Fault[]> {
  const { faults, endpoints } = clientOf(flags);
  const where = { mode: flags.mode };
  if (endpoint !== undefined) return (await faults.list(endpoint, where)).data;
  return (await endpoints.list(where)).data.flatMap(({ fault }) => fault ?? []);
}

export async function add(endpoint: string, kind: FaultKind, flags: FaultFlags): Promise<void> {
  const count = (name: "times" | "status" | "copies") => readFlag(`--${name}`, flags[name], parseCount);
  const request = {
    kind,
    for: flags.for,
    by: flags.by,
    event: flags.event,
    times: count("times"),
    status: count("status"),
    copies: count("copies"),
  };
  const fault = await clientOf(flags).faults.add(endpoint, request, { mode: flags.mode });
  await printFaults(flags, fault, [fault]);
}

export async function list(endpoint: string | undefined, flags: RemoteFlags): Promise<void> {
  const data = await inForce(endpoint, flags);
  await printFaults(flags, { data, has_more: false }, data);
}

export async function clear(endpoint: string | undefined, flags: RemoteFlags): Promise<void> {
  const data = await inForce(endpoint, flags);
  for (const { endpoint_id } of data) await clientOf(flags).faults.clear(endpoint_id);
  print(flags, { data, has_more: false }, () =>
    data.length > 0
      ? data.map(({ kind, endpoint_name, mode }) => `Cleared ${kind} on ${endpoint_name} (${mode}).`)
      : "No fault to clear.",
  );
}
