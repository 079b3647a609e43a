import { expect, test } from "vitest";
import { connect, run } from "../../src/index.ts";
import { paymentApi } from "../support/payment-api.js";
import { serve } from "../support/processes.js";
import { simulator } from "../support/servers.js";

const create = (sim) =>
  paymentApi(sim)
    .call("POST", "/transactions", { amount: 50_000 })
    .then(
      ({ status }) => status,
      () => "cut",
    );
const paymentsOf = async (sim) => (await sim.payments.list()).data.length;

test.each([
  [{ kind: "status" }, 503, 0],
  [{ kind: "status", status: 429 }, 429, 0],
  [{ kind: "refuse" }, "cut", 0],
  [{ kind: "lost_ack" }, "cut", 1],
])("the API fault %o touches as many calls as it was told to", async (fault, answer, made) => {
  const sim = await simulator();
  await sim.apiFaults.add({ ...fault, times: 1 });
  expect([await create(sim), await paymentsOf(sim), await create(sim)]).toEqual([answer, made, 201]);
});

test("a timeout holds the call until the fault is cleared", async () => {
  const sim = await simulator();
  await sim.apiFaults.add({ kind: "timeout", times: 2 });
  const held = create(sim);
  await expect.poll(async () => (await sim.apiFaults.list()).data[0].times_left).toBe(1);
  await sim.apiFaults.clear();
  expect([await held, await create(sim)]).toEqual(["cut", 201]);
});

test("the command line starts one that ends in simulated time", async () => {
  const server = await serve(["--speed", "0"]);
  const sim = connect(server.url);
  await server.cli("api-faults", "add", "status", "--for", "1h");
  expect([await create(server), (await server.cli("api-faults", "list")).stdout]).toEqual([
    503,
    expect.stringContaining("503"),
  ]);
  await sim.clock.advance("2h");
  expect(await create(server)).toBe(201);
});

test("a scenario starts and clears one", async () => {
  const check = "GET ${HOOKLADDER_URL}/v1/transactions/none";
  const steps = [{ api_fault: { kind: "status" } }, { check }, "clear_api_fault", { check }];
  const { checks } = (await run({ scenarios: [{ steps }] })).scenarios[0];
  expect(checks.map(({ message }) => /answered (\d+)/.exec(message)[1])).toEqual(["503", "401"]);
});

test("a gateway without a payment API refuses one", async () => {
  const sim = await simulator({ gateway: "standard" });
  await expect(sim.apiFaults.add({ kind: "refuse" })).rejects.toMatchObject({ code: "no_payment_api" });
});
