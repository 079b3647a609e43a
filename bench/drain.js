import { drainRate, forkHelper, medians, perSecond, serveEndpoints } from "./harness.js";

const PAYMENTS = 10_000;

export async function drain(receiver) {
  const bare = forkHelper("bare-dispatch.js");
  const { sim, names } = await serveEndpoints(receiver.urls);
  const [baseline, value] = await medians(
    7,
    async () => perSecond(PAYMENTS * names.length, await bare.ask({ urls: receiver.urls, each: PAYMENTS })),
    () => drainRate(sim, receiver, names, PAYMENTS),
  );
  await sim.stop();
  return [
    { work: "Draining 50,000 deliveries", unit: "/s", value, baseline: ["bare `dispatch`", baseline], atLeast: 0.6 },
  ];
}
