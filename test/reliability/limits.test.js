import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { gateway } from "../../src/gateways/kasera/gateway.ts";
import { loadScenario } from "../../src/harness/scenario/load.ts";
import {
  HANG,
  handler,
  minutesOf,
  payAndDeliver,
  simulator,
  tempFile,
  tempFolder,
  withShop,
} from "../support/servers.js";

test.each([
  [(sim) => sim.payBatch({ count: 100_001 }), "count: must be at most 100000"],
  [(sim) => sim.clock.setSpeed(1_000_001), "speed: must be at most 1000000"],
  [(sim) => sim.clock.advance("3651d"), "over the limit of 3650d"],
  [(sim) => sim.deliveries.list({ limit: 1001 }), "limit: must be at most 1000"],
  [(sim) => sim.clock.advance("2d"), "past the year 9000"],
])("past limit %# comes a clear refusal", async (call, message) => {
  await expect(call(await simulator({ start_time: "8999-12-31T00:00:00Z" }))).rejects.toMatchObject({
    status: 422,
    message: expect.stringContaining(message),
  });
});

const aliasBomb = Array.from(
  { length: 12 },
  (_, level) => `k${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
).join("\n");

test.each([
  [`# ${"x".repeat(1_100_000)}`, "over the limit of 1048576 bytes"],
  [`steps:\n${"- next\n".repeat(10_001)}`, "at most 10000 items"],
  [`k0: &a0 x\n${aliasBomb}`, "aliases"],
])("oversized scenario %# is refused", (text, message) => {
  expect(() => loadScenario(tempFile("big.yaml", text), {}, { gateway })).toThrow(message);
});

test("other calls are served while the largest batch is made, and a reset stops it", async () => {
  const { sim, shop } = await withShop();
  const batch = sim.payBatch({ count: 100_000 });
  await shop.received(1);
  await sim.reset();
  await expect(batch).rejects.toMatchObject({
    code: "reset",
    message: expect.stringMatching(/\d+ of 100000 payments were made/),
  });
  expect((await sim.payments.list()).data).toEqual([]);
});

test("pruning deletes old finished deliveries, and keeps the unfinished, the recent and every payment", async () => {
  const db = join(tempFolder(), "state.db");
  const { sim } = await withShop(200, { db });
  await sim.payBatch({ count: 2500 });
  await sim.endpoints.add({ name: "held", url: (await handler()).url });
  await sim.endpoints.disable("held");
  const { payment_id } = await sim.pay();
  await sim.clock.advance("2d");
  await sim.endpoints.update("held", { events: ["payment.failed"] });
  await payAndDeliver(sim);

  expect(await sim.deliveries.prune("1d")).toEqual({ count: 2501 });
  await sim.endpoints.enable("held");
  await sim.clock.advance("0s");
  expect((await sim.deliveries.list()).data).toMatchObject([
    { endpoint_name: "shop" },
    { payment_id, status: "delivered" },
  ]);
  await sim.close();
  const stored = new Sqlite(db);
  expect(
    ["attempts", "events", "payments"].map((table) => stored.prepare(`SELECT count(*) FROM ${table}`).pluck().get()),
  ).toEqual([2, 2, 2502]);
  stored.close();
});

test("YAML aliases can be used up to the limit", () => {
  const load = (uses) =>
    loadScenario(tempFile("a.yaml", `steps:\n- &a next\n${"- *a\n".repeat(uses)}`), {}, { gateway });
  expect(load(1000).placed).toHaveLength(1001);
  expect(() => load(1001)).toThrow("more often than the limit of 1000");
});

test("an order with very many deliveries is filtered and paged like any other", async () => {
  const { sim } = await withShop();
  await sim.payBatch({ count: 1200, external_id: "many" });
  await payAndDeliver(sim, { external_id: "other" });
  await sim.endpoints.disable("shop");
  await sim.pay({ external_id: "many" });
  const idsOf = async (filter) =>
    (await sim.deliveries.list({ external_id: "many", limit: 2, ...filter })).data.map(({ id }) => id);
  expect(await idsOf()).toEqual(["dlv_1202", "dlv_1200"]);
  expect(await idsOf({ starting_after: "dlv_2" })).toEqual(["dlv_1"]);
  expect(await idsOf({ status: "held" })).toEqual(["dlv_1202"]);
});

test("on a running clock, retries that are milliseconds apart overlap, each at its own time", async () => {
  const { sim, shop } = await withShop(HANG);
  await sim.faults.add("shop", { kind: "refuse" });
  for (let order = 0; order < 10; order++) await sim.pay().then(() => sim.clock.advance("3ms"));
  await sim.faults.clear("shop");
  await sim.clock.setSpeed(1);
  const advancing = sim.clock.advance("1d");
  await shop.received(10);
  for (const { reply } of shop.requests) reply(200);
  await advancing;
  for (const { id } of (await sim.deliveries.list()).data)
    expect(minutesOf(await sim.deliveries.get(id))).toEqual([0, 1]);
});
