import type { Client } from "../../control/client/client.ts";
import type { ClockReading } from "../../control/responses.ts";
import { parseSpeed } from "../../shared/input/scalars.ts";
import { counted } from "../../shared/text.ts";
import { zonedTime } from "../../shared/time.ts";
import { readFlag } from "../flags/read.ts";
import { clientOf, type RemoteFlags, zoneOf } from "../flags/remote.ts";
import { clockLine } from "../output/clock-line.ts";
import { print } from "../output/print.ts";
import { withProgress } from "../output/progress.ts";

async function printClock(flags: RemoteFlags, call: (client: Client) => Promise<ClockReading>): Promise<void> {
  const [client, zone] = [clientOf(flags), await zoneOf(flags)];
  const reading = await withProgress(call(client), async () => {
    const [{ now }, { counts }] = await Promise.all([client.clock.get(), client.deliveries.summary()]);
    return `${zonedTime(now, zone)}, ${counted(counts.pending + counts.retrying, "delivery", "deliveries")} unfinished`;
  });
  print(flags, reading, () => clockLine(reading, zone));
}

export const show = (flags: RemoteFlags) => printClock(flags, ({ clock }) => clock.get());
export const advance = (words: string[], flags: RemoteFlags) =>
  printClock(flags, ({ clock }) => clock.advance(words.join(" ")));
export const next = (flags: RemoteFlags) => printClock(flags, ({ clock }) => clock.next());
export const drain = (flags: RemoteFlags) => printClock(flags, ({ clock }) => clock.drain());
export const speed = (text: string, flags: RemoteFlags) =>
  printClock(flags, ({ clock }) => clock.setSpeed(readFlag("speed", text, parseSpeed)));

export async function reset(flags: RemoteFlags): Promise<void> {
  const [reading, zone] = [await clientOf(flags).reset(), await zoneOf(flags)];
  print(flags, reading, () => [
    "Payments, log, faults and graces are cleared. Endpoints and secrets stay.",
    clockLine(reading, zone),
  ]);
}
