import { drainRate, medians, serveEndpoints } from "./harness.js";

const PAYMENTS = 10_000;

export async function isolation(receiver) {
  // The neighbour takes only failures, so each server has the same paid events to send.
  async function withNeighbour(isHeld) {
    const { sim } = await serveEndpoints([], "--deadline", "2s");
    await sim.endpoints.add({ name: "healthy", url: receiver.urls[0], events: ["payment.paid"] });
    if (isHeld === undefined) return sim;
    await sim.endpoints.add({ name: "neighbour", url: receiver.hangingUrl, events: ["payment.failed"] });
    if (isHeld) await sim.endpoints.disable("neighbour");
    await sim.payBatch({ count: 100_000, outcome: "failed" });
    return sim;
  }
  const sims = [await withNeighbour(), await withNeighbour(false), await withNeighbour(true)];
  const [alone, hanging, holding] = await medians(
    21,
    ...sims.map((sim) => () => drainRate(sim, receiver, ["healthy"], PAYMENTS, false)),
  );
  await Promise.all(sims.map((sim) => sim.stop()));
  return [
    { work: "One endpoint, while another hangs", unit: "/s", value: hanging, baseline: ["alone", alone], atLeast: 0.9 },
    {
      work: "One endpoint, while another holds 100,000",
      unit: "/s",
      value: holding,
      baseline: ["alone", alone],
      atLeast: 0.9,
    },
  ];
}
