import { execFileSync } from "node:child_process";
import { medians, serveEndpoints, timed } from "./harness.js";

const residentMb = ({ pid }) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

export async function billing(receiver) {
  const newServer = () => serveEndpoints(receiver.urls.slice(0, 1), "--gateway", "stripe");

  async function lived(subscribers, span) {
    const { sim } = await newServer();
    const ms = await timed(async () => {
      for (let made = 0; made < subscribers; made++) await sim.subscriptions.create();
      await sim.clock.advance(span);
    });
    const [{ counts }, mb] = [await sim.deliveries.summary(), residentMb(sim)];
    await sim.stop();
    return { ms, mb, events: counts.delivered };
  }

  async function drained(events) {
    const { sim, names } = await newServer();
    await sim.endpoints.update(names[0], { events: ["checkout.session.completed"] });
    // Stripe holds nothing for a disabled endpoint, so a delay makes the backlog.
    await sim.faults.add(names[0], { kind: "delay", by: "1h" });
    for (let left = events; left > 0; left -= 100_000) await sim.payBatch({ count: Math.min(left, 100_000) });
    await sim.clock.advance("0s");
    await sim.faults.clear(names[0]);
    const ms = await receiver.timeArrivals(events, () => sim.clock.advance("1h"));
    await sim.stop();
    return ms;
  }

  const [fiveYears] = await medians(5, async () => (await lived(1, "5y")).ms);
  const thousand = await lived(1000, "1y");
  const [year, backlog] = await medians(
    2,
    async () => (await lived(1000, "1y")).ms,
    () => drained(thousand.events),
  );
  const tenfold = await lived(10_000, "1y");
  const events = thousand.events.toLocaleString("en");
  return [
    { work: "One subscriber's five years", unit: "ms", value: fiveYears, baseline: ["the limit", 1000], atMost: 1 },
    {
      work: "1,000 subscribers for a year",
      unit: "ms",
      value: year,
      baseline: [`draining ${events}`, backlog],
      atMost: 3,
    },
    { work: "10,000 subscribers for a year", unit: "ms", value: tenfold.ms, baseline: ["1,000", year], atMost: 12 },
    {
      work: "10,000 subscribers: resident memory",
      unit: "MB",
      value: tenfold.mb,
      baseline: ["1,000", thousand.mb],
      atMost: 1.3,
    },
  ];
}
