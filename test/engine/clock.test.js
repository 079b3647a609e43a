import { expect, test } from "vitest";
import { deliveryOf, HANG, HOUR, MINUTE, payAndDeliver, signers, withShop } from "../support/servers.js";

const start_time = "2030-01-01T00:00:00Z";
const elapsed = ({ now }) => Date.parse(now) - Date.parse(start_time);

test("next goes to the next due time, and drain to the last", async () => {
  const { sim } = await withShop(500, { start_time });
  await payAndDeliver(sim);
  expect(await sim.clock.next()).toEqual({
    now: "2030-01-01T00:01:00.000Z",
    speed: 0,
    next_due_at: "2030-01-01T00:06:00.000Z",
  });
  expect(elapsed(await sim.clock.drain())).toBe(33 * HOUR + 6 * MINUTE);
  expect(elapsed(await sim.clock.next())).toBe(33 * HOUR + 6 * MINUTE);
});

test("moves queue behind one another, and other calls are served meanwhile", async () => {
  const { sim, shop } = await withShop(HANG, { start_time });
  await sim.pay();
  const moves = Promise.all([sim.clock.advance("1h"), sim.clock.advance("1h")]);
  const request = await shop.received(1);
  expect(elapsed(await sim.clock.get())).toBe(0);
  request.reply(200);
  expect((await moves).map(elapsed).sort()).toEqual([HOUR, 2 * HOUR]);
});

test("a handler that causes a payment for each one it gets can't keep an advance open", async () => {
  const { sim, shop } = await withShop(200, { start_time });
  shop.answer = () =>
    sim.pay().then(
      () => 200,
      () => 500,
    );
  await sim.pay();
  expect(elapsed(await sim.clock.advance("1h"))).toBe(HOUR);
});

test("an advance climbs the ladders of the payments that its backlog causes", async () => {
  const { sim, shop } = await withShop(200, { concurrency: 1 });
  shop.answer = async ({ body }) =>
    body.includes("caused") ? 500 : sim.pay({ external_id: "caused" }).then(() => 200);
  await sim.endpoints.disable("shop");
  await sim.payBatch({ count: 120 });
  await sim.endpoints.enable("shop");
  await sim.clock.advance("34h");
  expect((await sim.deliveries.summary()).counts).toMatchObject({ delivered: 120, exhausted: 120 });
});

test("reset clears the log and graces, and keeps endpoints, secrets and speed; ids aren't reused", async () => {
  const { sim, shop, endpoint } = await withShop(200, { start_time });
  const { id } = await payAndDeliver(sim);
  const { secret } = await sim.endpoints.rotate("shop");
  const reading = await sim.reset();
  expect(reading.speed).toBe(0);
  expect(elapsed(reading)).not.toBe(0);
  expect((await sim.deliveries.list()).data).toEqual([]);
  await payAndDeliver(sim);
  expect((await deliveryOf(sim)).id).not.toBe(id);
  expect(signers(shop.requests[1], [secret, endpoint.secret])).toEqual([secret]);
});
