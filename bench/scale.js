import { execFileSync } from "node:child_process";
import { drainRate, medians, serve, serveEndpoints, timed } from "./harness.js";
import { untilFirstAnswer } from "./startup.js";

const residentMb = ({ pid }) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

export async function scale(receiver) {
  let peakMb = 0;
  async function filledWith(deliveries) {
    const server = await serveEndpoints(receiver.urls);
    // The oldest rows are the rare ones, which is the worst case for a filter.
    await server.sim.faults.add("e0", { kind: "refuse" });
    await server.sim.payBatch({ count: 50 });
    await server.sim.clock.drain();
    await server.sim.faults.clear("e0");
    for (let stored = 0; stored < deliveries; stored += 100_000) {
      await drainRate(server.sim, receiver, server.names, 20_000);
      peakMb = Math.max(peakMb, residentMb(server.sim));
    }
    return server;
  }
  const servers = [await filledWith(100_000), await filledWith(1_000_000)];
  const both = (rounds, measure) => medians(rounds, ...servers.map((server) => () => measure(server)));

  const page = await both(101, ({ sim }) =>
    timed(() => sim.deliveries.list({ status: "exhausted", endpoint_id: "e0" })),
  );
  const rate = await both(11, ({ sim, names }) => drainRate(sim, receiver, names, 2000));
  peakMb = Math.max(peakMb, residentMb(servers[1].sim));
  await Promise.all(servers.map(({ sim }) => sim.stop()));
  const start = await both(9, ({ db }) => untilFirstAnswer(() => serve(db)));

  const row = (what, unit, [small, large]) => ({
    work: `With 1,000,000 stored: ${what}`,
    unit,
    value: large,
    baseline: ["with 100,000", small],
  });
  return [
    { ...row("delivery rate", "/s", rate), atLeast: 1 / 1.3 },
    { ...row("a filtered page", "ms", page), atMost: 1.3 },
    { ...row("start-up", "ms", start), atMost: 1.3 },
    {
      work: "With 1,000,000 stored: resident memory, highest seen",
      unit: "MB",
      value: peakMb,
      baseline: ["the limit", 250],
      atMost: 1,
    },
  ];
}
