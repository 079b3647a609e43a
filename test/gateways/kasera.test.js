import { expect, test } from "vitest";
import { gateway } from "../../src/gateways/kasera/gateway.ts";
import { hmac, payAndDeliver, signers, withShop } from "../support/servers.js";

const start_time = "2026-12-25T02:00:00+07:00";

test("the provider's test vector", () => {
  const event = { id: "evt_1", body: '{"id":"evt_1","type":"payment.paid"}' };
  const { headers } = gateway.signer.sign(event, { secrets: ["whsec_testsecret"], timeMs: 1757400000_000 });
  expect(Object.keys(headers)).toEqual([
    "Content-Type",
    "User-Agent",
    "Kasera-Event-Id",
    "Kasera-Signature-V1",
    "Kasera-Signature",
  ]);
  expect(headers["Kasera-Signature-V1"]).toBe(
    "t=1757400000,v1=5f9ae86b39e7d930ed2df6402275182ba092aa4385fea1dd29453b59f4f5e81a",
  );
});

test("a paid event has the provider's body and headers", async () => {
  const { sim, shop, endpoint } = await withShop(200, { start_time });
  const customer = { name: "Déwi 🌺" };
  const { event_id, payment_id } = await sim.pay({
    amount: 150000,
    external_id: "order-1001",
    merchant_ref: "INV-7",
    customer,
  });
  const request = await shop.received(1);

  expect(event_id).toMatch(/^evt_[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
  expect(endpoint.secret).toMatch(/^whsec_[\da-f]{64}$/);
  expect(request.body).toBe(
    `{"id":"${event_id}","type":"payment.paid","livemode":false,"created_at":"${start_time}","data":{"payment_request_id":"${payment_id}","external_id":"order-1001","merchant_ref":"INV-7","amount":150000,"currency":"IDR","status":"succeeded","paid_at":"${start_time}","customer":{"name":"Déwi 🌺"}}}`,
  );
  expect(request.headers).toMatchObject({
    "content-type": "application/json",
    "kasera-event-id": event_id,
    "kasera-signature": hmac(endpoint.secret, request.body),
    "user-agent": expect.stringMatching(/^hookladder\/\d/),
  });
  expect(signers(request, [endpoint.secret])).toEqual([endpoint.secret]);
});

test.each(["expired", "failed"])("a payment that %s has no paid_at and no absent fields", async (outcome) => {
  const { sim } = await withShop();
  const { type, data } = JSON.parse((await payAndDeliver(sim, { outcome })).body);
  expect(type).toBe(`payment.${outcome}`);
  expect(data).toEqual({
    payment_request_id: expect.any(String),
    amount: 150000,
    currency: "IDR",
    status: outcome,
    paid_at: null,
  });
});

test("a ping has no data, goes to one endpoint and has one attempt", async () => {
  const { sim, shop } = await withShop(500, { start_time });
  await sim.endpoints.add({ name: "other", url: shop.url });
  const ping = await sim.endpoints.ping("shop");
  await sim.clock.advance("2d");
  expect(ping).toMatchObject({ status: "exhausted", attempt_count: 1, max_attempts: 1 });
  expect(shop.requests.map(({ body }) => JSON.parse(body))).toEqual([
    { id: ping.event_id, type: "test.ping", livemode: false, test: true, created_at: start_time },
  ]);
});

test("signature_time: simulated signs with the simulated clock", async () => {
  const { sim, shop } = await withShop(200, { start_time: "2001-09-09T01:46:40Z", signature_time: "simulated" });
  await payAndDeliver(sim);
  expect(shop.requests[0].headers["kasera-signature-v1"]).toMatch(/^t=1000000000,/);
});

test("set changes the payload by path, and refuses a path that isn't there", async () => {
  const { sim } = await withShop();
  const { body } = await payAndDeliver(sim, { set: { "data.amount": "1", "data.customer.name": "A" } });
  expect(JSON.parse(body).data).toMatchObject({ amount: "1", customer: { name: "A" } });
  await expect(sim.pay({ set: { "data.amont": 1 } })).rejects.toThrow('did you mean "data.amount"?');
  expect((await sim.deliveries.list()).data).toHaveLength(1);
});
