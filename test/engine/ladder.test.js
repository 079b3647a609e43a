import { expect, test } from "vitest";
import {
  deliveryOf,
  HANG,
  handler,
  LADDER_MINUTES,
  minutesOf,
  payAndDeliver,
  signers,
  simulator,
  withShop,
} from "../support/servers.js";

test("each endpoint gets its own copy under one id, signed with its own secret, on its own ladder", async () => {
  const { sim, shop, endpoint } = await withShop();
  const ledger = await handler(503);
  const { secret } = await sim.endpoints.add({ name: "ledger", url: ledger.url });
  const { event_id } = await sim.pay();
  await sim.clock.advance("10d");

  expect([shop.requests.length, ledger.requests.length]).toEqual([1, 7]);
  expect(new Set([...shop.requests, ...ledger.requests].map(({ body }) => body)).size).toBe(1);
  expect(signers(shop.requests[0], [secret, endpoint.secret])).toEqual([endpoint.secret]);
  expect(signers(ledger.requests[6], [secret, endpoint.secret])).toEqual([secret]);
  const exhausted = await deliveryOf(sim, { endpoint_id: "ledger" });
  expect(exhausted).toMatchObject({ event_id, status: "exhausted", attempt_count: 7, next_attempt_at: null });
  expect(minutesOf(exhausted)).toEqual(LADDER_MINUTES);
});

test("a 2xx ends the ladder for good", async () => {
  const { sim, shop } = await withShop(500);
  await sim.pay();
  await sim.clock.advance("1m");
  shop.answer = 204;
  await sim.clock.advance("3d");
  expect((await deliveryOf(sim)).attempts.map(({ status_code }) => status_code)).toEqual([500, 500, 204]);
});

test("the ladder can be configured", async () => {
  const { sim } = await withShop(500, { ladder: ["2m", "1h"] });
  await sim.pay();
  await sim.clock.drain();
  expect(minutesOf(await deliveryOf(sim))).toEqual([0, 2, 62]);
});

test("an event reaches only endpoints of its mode that have a URL and want its type", async () => {
  const sim = await simulator();
  const { url, requests } = await handler();
  await sim.endpoints.add({ name: "live", mode: "LIVE", url });
  await sim.endpoints.add({ name: "no-url" });
  await sim.endpoints.add({ name: "expiries", url, events: ["payment.expired"] });
  expect(await payAndDeliver(sim)).toMatchObject({ status: "no_endpoint", endpoint_id: null, attempts: [] });
  expect(await payAndDeliver(sim, { mode: "live" })).toMatchObject({ endpoint_name: "live", status: "delivered" });
  expect(await payAndDeliver(sim, { outcome: "expired" })).toMatchObject({ endpoint_name: "expiries" });
  expect(requests.map(({ body }) => JSON.parse(body).livemode)).toEqual([true, false]);
});

test("a disabled endpoint holds its events, then gets the overdue ones oldest first, one rung each", async () => {
  const { sim, shop } = await withShop(500, { concurrency: 1 });
  const first = await payAndDeliver(sim);
  await sim.endpoints.disable("shop");
  const second = await payAndDeliver(sim);
  await sim.clock.advance("30d");
  expect((await sim.deliveries.list({ status: "held" })).data).toMatchObject([
    { attempt_count: 0, next_attempt_at: null },
    { attempt_count: 1, next_attempt_at: null },
  ]);

  await sim.endpoints.enable("shop");
  await sim.clock.advance("0s");
  expect(shop.requests.map(({ headers }) => headers["kasera-event-id"])).toEqual([
    first.event_id,
    first.event_id,
    second.event_id,
  ]);
});

test("a retry that isn't overdue keeps its due time through a hold", async () => {
  const { sim } = await withShop(500);
  const { next_attempt_at } = await payAndDeliver(sim);
  await sim.endpoints.disable("shop");
  await sim.endpoints.enable("shop");
  await sim.clock.advance("0s");
  expect(await deliveryOf(sim)).toMatchObject({ attempt_count: 1, next_attempt_at });
});

test("a hanging endpoint fills only its own lane", async () => {
  const { sim, shop } = await withShop(HANG, { concurrency: 3, deadline: "1h" });
  const healthy = await handler();
  await sim.endpoints.add({ name: "healthy", url: healthy.url });
  await sim.payBatch({ count: 30 });
  await Promise.all([healthy.received(30), shop.received(3)]);
  expect(shop.requests).toHaveLength(3);
});

test("a running clock sends retries by itself", async () => {
  const { sim, shop } = await withShop(500, { speed: 1_000_000 });
  await sim.pay();
  await shop.received(7);
  await sim.clock.advance("0s");
  expect(await deliveryOf(sim)).toMatchObject({ status: "exhausted", attempt_count: 7 });
});
