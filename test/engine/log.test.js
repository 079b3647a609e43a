import { expect, test } from "vitest";
import { handler, payAndDeliver, withShop } from "../support/servers.js";

test("a resend is outside the ladder: a failure changes only the log, a 2xx delivers", async () => {
  const { sim, shop } = await withShop(500);
  const { id, next_attempt_at } = await payAndDeliver(sim);
  expect(await sim.deliveries.resend(id)).toMatchObject({ status: "retrying", attempt_count: 1, next_attempt_at });
  shop.answer = 200;
  expect(await sim.deliveries.resend(id)).toMatchObject({
    status: "delivered",
    attempt_count: 1,
    attempts: [
      { number: 1, rung: 1, manual: false },
      { number: 2, rung: null, manual: true },
      { number: 3, rung: null },
    ],
  });
  await sim.clock.advance("2d");
  expect(shop.requests).toHaveLength(3);
});

test("a bulk resend needs a filter and skips what can't be sent", async () => {
  const { sim, shop } = await withShop(500);
  await sim.endpoints.add({ name: "off", url: shop.url });
  await sim.payBatch({ count: 3 });
  await sim.clock.drain();
  await sim.endpoints.disable("off");
  shop.answer = 200;
  await expect(sim.deliveries.resendAll({})).rejects.toMatchObject({ status: 422 });
  expect(await sim.deliveries.resendAll({ status: "exhausted" })).toEqual({ count: 3, acknowledged: 3, skipped: 3 });
  const [left] = (await sim.deliveries.list({ status: "exhausted" })).data;
  await expect(sim.deliveries.resend(left.id)).rejects.toMatchObject({ status: 409, code: "endpoint_disabled" });
  await expect(sim.endpoints.ping("off")).rejects.toMatchObject({ status: 409 });
});

test("pages run newest first without gaps or repeats", async () => {
  const { sim, shop } = await withShop();
  await sim.endpoints.add({ name: "second", url: shop.url });
  for (let order = 0; order < 4; order++) await sim.pay({ external_id: `order-${order}` });
  const seen = [];
  for (let page = { has_more: true }; page.has_more; seen.push(...page.data)) {
    page = await sim.deliveries.list({ limit: 3, starting_after: seen.at(-1)?.id });
  }
  expect(seen.map(({ external_id }) => external_id.at(-1)).join("")).toBe("33221100");
  expect((await sim.deliveries.list({ external_id: "order-2", endpoint_id: "second" })).data).toHaveLength(1);
  await expect(sim.deliveries.list({ starting_after: "x" })).rejects.toMatchObject({ code: "invalid_cursor" });
});

test("the success rate leaves out pings, held deliveries and what is older than the window", async () => {
  const { sim, shop } = await withShop();
  expect((await sim.deliveries.summary()).success_rate).toBeNull();
  await payAndDeliver(sim);
  await sim.clock.advance("2h");
  await sim.endpoints.add({ name: "bad", url: (await handler(500)).url });
  await sim.endpoints.add({ name: "off", url: shop.url });
  await sim.endpoints.disable("off");
  await payAndDeliver(sim);
  await sim.endpoints.ping("bad");

  expect(await sim.deliveries.summary()).toMatchObject({
    success_rate: 2 / 3,
    counts: { delivered: 2, retrying: 1, held: 1, exhausted: 0 },
    endpoints: [{ success_rate: 1 }, { success_rate: 0 }, { success_rate: null }],
  });
  expect((await sim.deliveries.summary({ window: "1h" })).success_rate).toBe(0.5);
  expect((await sim.deliveries.summary({ mode: "live" })).success_rate).toBeNull();
});
