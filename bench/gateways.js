import { medians, perSecond, serveEndpoints } from "./harness.js";

const PAYMENTS = 4000;
const PAID = {
  kasera: "payment.paid",
  stripe: "checkout.session.completed",
  midtrans: "settlement",
  xendit: "invoice.paid",
};

/** Stripe holds nothing for a disabled endpoint, so the backlog is built with a delay. */
async function drainRate({ sim, names }, receiver) {
  for (const name of names) await sim.faults.add(name, { kind: "delay", by: "1m" });
  await sim.payBatch({ count: PAYMENTS, external_id: "order-1001" });
  await sim.clock.advance("0s");
  for (const name of names) await sim.faults.clear(name);
  const count = PAYMENTS * names.length;
  return perSecond(count, await receiver.timeArrivals(count, () => sim.clock.advance("1m")));
}

export async function gateways(receiver) {
  const served = [];
  for (const [name, type] of Object.entries(PAID)) {
    const { sim, names } = await serveEndpoints(receiver.urls, "--gateway", name);
    for (const endpoint of names) await sim.endpoints.update(endpoint, { events: [type] });
    served.push({ name, sim, names });
  }
  const rates = await medians(5, ...served.map((each) => () => drainRate(each, receiver)));
  const rows = [];
  for (const [index, { name, sim }] of served.entries()) {
    const { body, attempts } = await sim.deliveries.get((await sim.deliveries.list({ limit: 1 })).data[0].id);
    rows.push({ name: `${name}, ${Buffer.byteLength(attempts[0].request_body ?? body)} bytes`, rate: rates[index] });
    await sim.stop();
  }
  const [kasera, ...others] = rows;
  return others.map(({ name, rate }) => ({
    work: `Draining ${name}`,
    unit: "/s",
    value: rate,
    baseline: [kasera.name, kasera.rate],
    atLeast: 0.8,
  }));
}
