import { join } from "node:path";
import { expect, test } from "vitest";
import { deliveryOf, HANG, minutesOf, payAndDeliver, simulator, tempFolder, withShop } from "../support/servers.js";

test.each([
  [{ kind: "refuse" }, { error: { code: "connection_refused" } }],
  [{ kind: "timeout" }, { error: { code: "timeout" } }],
  [{ kind: "status" }, { status_code: 503, error: null }],
  [{ kind: "status", status: 429 }, { status_code: 429 }],
])("under %j the handler sees nothing until the window's end, which is excluded", async (fault, seen) => {
  const { sim, shop } = await withShop();
  await sim.faults.add("shop", { ...fault, for: "6m" });
  await sim.pay();
  await sim.clock.drain();
  const touched = { ...seen, fault: fault.kind };
  expect((await deliveryOf(sim)).attempts).toMatchObject([touched, touched, { status_code: 200, fault: null }]);
  expect(shop.requests).toHaveLength(1);
  expect((await sim.faults.list("shop")).data).toEqual([]);
});

test("times counts attempts exactly, also in parallel and across a restart", async () => {
  const db = join(tempFolder(), "state.db");
  const { sim } = await withShop(200, { db });
  await sim.faults.add("shop", { kind: "refuse", times: 5 });
  await payAndDeliver(sim);
  await sim.close();
  const again = await simulator({ db });
  await again.payBatch({ count: 20 });
  await again.clock.advance("0s");
  expect((await again.deliveries.summary()).counts).toMatchObject({ retrying: 5, delivered: 16 });
});

test("lost_ack lets the handler work, and brings a true duplicate", async () => {
  const { sim, shop } = await withShop();
  await sim.faults.add("shop", { kind: "lost_ack", times: 1 });
  await sim.pay();
  await sim.clock.drain();
  expect((await deliveryOf(sim)).attempts).toMatchObject([
    { status_code: null, error: { code: "timeout" }, fault: "lost_ack" },
    { status_code: 200 },
  ]);
  expect(shop.requests).toHaveLength(2);
});

test("duplicate sends its copies together whatever the lane's limit, on one rung, and any 2xx delivers", async () => {
  const { sim, shop } = await withShop(HANG, { concurrency: 1 });
  await sim.faults.add("shop", { kind: "duplicate", copies: 3 });
  await sim.pay();
  await shop.received(3);
  for (const [index, request] of shop.requests.entries()) request.reply(index === 1 ? 200 : 409);
  await sim.clock.advance("0s");
  const attempts = [1, 2, 3].map((number) => ({ number, rung: 1, fault: "duplicate" }));
  expect(await deliveryOf(sim)).toMatchObject({ status: "delivered", attempt_count: 1, attempts });
});

test("delay puts each delivery off once and spends no rung", async () => {
  const { sim } = await withShop(500);
  await sim.faults.add("shop", { kind: "delay", by: "10m" });
  expect(await payAndDeliver(sim)).toMatchObject({ status: "pending", attempt_count: 0 });
  await sim.clock.advance("11m");
  const delivery = await deliveryOf(sim);
  expect(minutesOf(delivery)).toEqual([10, 11]);
  expect(delivery.attempts.map(({ fault }) => fault)).toEqual(["delay", null]);
});

test("a delayed delivery keeps its place by age when a hold ends", async () => {
  const { sim, shop } = await withShop(200, { concurrency: 1 });
  await sim.faults.add("shop", { kind: "delay", by: "10m", times: 1 });
  const older = await payAndDeliver(sim);
  await sim.endpoints.disable("shop");
  const newer = await payAndDeliver(sim);
  await sim.clock.advance("1h");
  await sim.endpoints.enable("shop");
  await sim.clock.advance("0s");
  expect(shop.requests.map(({ headers }) => headers["kasera-event-id"])).toEqual([older.event_id, newer.event_id]);
});

test("a new fault replaces the last, and clearing or a reset ends it", async () => {
  const { sim } = await withShop();
  await sim.faults.add("shop", { kind: "refuse" });
  await sim.faults.add("shop", { kind: "timeout" });
  expect((await sim.faults.clear("shop")).data).toMatchObject([{ kind: "timeout" }]);
  expect((await payAndDeliver(sim)).status).toBe("delivered");
  await sim.faults.add("shop", { kind: "refuse" });
  await sim.reset();
  expect((await payAndDeliver(sim)).status).toBe("delivered");
});

test.each([
  [{ kind: "refuse", for: "1h", times: 1 }, "not both"],
  [{ kind: "delay" }, "by: is required"],
  [{ kind: "refuse", copies: 2 }, "copies: goes only with"],
  [{ kind: "status", status: 200 }, "status: must be at least 300"],
  [{ kind: "refuze" }, 'did you mean "refuse"?'],
])("%j is refused", async (fault, message) => {
  const { sim } = await withShop();
  await expect(sim.faults.add("shop", fault)).rejects.toThrow(message);
});
