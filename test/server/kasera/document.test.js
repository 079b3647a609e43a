// Where the provider's API document is particular.

import { expect, test } from "vitest";
import { documentedApi, refusal } from "../../support/payment-api.js";
import { http, payAndDeliver, signers, simulator, withShop } from "../../support/servers.js";

async function opened(options) {
  const sim = await simulator(options);
  const api = await documentedApi(sim);
  const open = (body, headers) => api.call("POST", "/transactions", { amount: 50_000, ...body }, headers);
  return { sim, api, open };
}

const ADDRESS = { line: "Jl. Braga 1", city: "Bandung", postal_code: "40111" };

test("the OpenAPI document needs no key, and subscriptions are 404", async () => {
  const { sim } = await opened({ token: "t0ken" });
  const { json } = await http("GET", `${sim.url}/v1/openapi.json`);
  expect(Object.keys(json.paths)).toHaveLength(5);
  const { get, post } = json.paths["/v1/transactions"];
  expect(get.parameters.filter(({ required }) => required)).toEqual([]);
  expect(post.requestBody.content["application/json"].schema.properties.expires_in_minutes.maximum).toBe(10_080);
  const headers = { Authorization: "Bearer kp_test_t0ken" };
  expect(await http("GET", `${sim.url}/v1/subscriptions`, { headers })).toMatchObject(refusal(404, "not_found"));
});

test.each([
  [{ checkout: { steps: Array(9).fill("payment") } }, "validation_failed"],
  [{ checkout: { steps: ["x".repeat(33)] } }, "validation_failed"],
  [{ payment_methods: ["x".repeat(33)] }, "validation_failed"],
  [{ payment_methods: ["kredivo"] }, "customer_required"],
  [{ payment_methods: ["indodana"], customer: { address: { ...ADDRESS, city: "" } } }, "customer_required"],
])("%j is refused as %s", async (body, code) => {
  expect(await (await opened()).open(body)).toMatchObject(refusal(422, code));
});

test("PayLater is a redirect", async () => {
  const { api } = await opened();
  const made = await api.create({ payment_methods: ["kredivo"], customer: { address: ADDRESS } });
  expect(made.payment).toEqual({ type: "redirect", redirect_url: made.checkout_url, display_name: "Kredivo" });
  const redirects = (await api.get("/payment_methods")).data.filter(({ type }) => type === "redirect");
  expect(redirects.map((each) => [each.code, ...each.required_customer_fields])).toEqual([
    ["card"],
    ["kredivo", "customer.address"],
    ["indodana", "customer.address"],
  ]);
});

test("an idempotency key is UTF-8, and is counted in characters", async () => {
  const { sim } = await opened();
  async function statusWith(bytes) {
    const headers = { Authorization: "Bearer kp_test_any", "Idempotency-Key": bytes.toString("latin1") };
    return (await fetch(`${sim.url}/v1/transactions`, { method: "POST", headers, body: '{"amount":50000}' })).status;
  }
  expect(await statusWith(Buffer.from("é".repeat(255)))).toBe(201);
  expect(await statusWith(Buffer.from("é".repeat(256)))).toBe(400);
  expect(await statusWith(Buffer.from([0x61, 0xff]))).toBe(400);
});

test("a known key with an invalid body is a conflict", async () => {
  const { open } = await opened();
  await open({}, { "Idempotency-Key": "k" });
  expect(await open({ amount: -1 }, { "Idempotency-Key": "k" })).toMatchObject(refusal(409, "idempotency_conflict"));
});

test.each(["json", "application/json, application/json", ";"])("the content type %j is no refusal", async (type) => {
  expect((await (await opened()).open({}, { "Content-Type": type })).status).toBe(201);
});

test.each(["status", "external_id", "merchant_ref", "created_after"])("an empty %s filter is refused", async (name) => {
  const { api } = await opened();
  expect(await api.call("GET", `/transactions?${name}=`)).toMatchObject(refusal(422, "invalid_filter"));
});

test("a payment reads back with who made it, and with no instrument unless a method was chosen", async () => {
  const { sim, api } = await opened();
  const read = async (payment) => api.get(`/transactions/${(await sim.pay(payment)).payment_id}`);
  expect((await api.create()).source).toBe("api");
  expect((await read({ source: "payment_page" })).source).toBe("payment_page");
  const plain = await read();
  expect([plain.source, plain.payment]).toEqual(["merchant", undefined]);
});

test("a cancelled payment sends nothing, never expires and can't fail", async () => {
  const { sim, shop } = await withShop();
  const api = await documentedApi(sim);
  const { id } = await api.create();
  await sim.payments.cancel(id);
  await sim.clock.advance("2h");
  await expect(sim.payments.settle(id, { outcome: "failed" })).rejects.toMatchObject({ code: "not_pending" });
  expect((await api.get("/transactions?status=canceled")).data).toMatchObject([{ id }]);
  expect(shop.requests).toEqual([]);
  await expect(sim.payments.cancel((await sim.pay()).payment_id)).rejects.toMatchObject({ code: "not_pending" });
});

test("unknown fields can be refused", async () => {
  const { open } = await opened({ gateway_options: { unknown_fields: "refuse" } });
  const refused = await open({ customer: { nama: "Dewi" } });
  expect(refused).toMatchObject(refusal(422, "unknown_field"));
  expect(Object.keys(refused.json.error.fields)).toEqual(["customer.nama"]);
  expect((await open({ customer: { name: "Dewi", email: null }, send_receipt: true })).status).toBe(201);
});

test("the legacy signature can be left out", async () => {
  const { sim, shop, endpoint } = await withShop(200, { gateway_options: { legacy_signature: false } });
  await payAndDeliver(sim);
  expect(shop.requests[0].headers).not.toHaveProperty("kasera-signature");
  expect(signers(shop.requests[0], [endpoint.secret])).toEqual([endpoint.secret]);
});

test("one secret in both modes is warned of", async () => {
  const { sim, endpoint } = await withShop();
  const { secret } = endpoint;
  expect((await sim.endpoints.add({ name: "ledger", secret })).warning).toBeUndefined();
  const live = await sim.endpoints.add({ name: "real", mode: "live", secret });
  expect(live.warning).toContain('The live endpoint "real" and the test endpoint "shop" have the same secret');
  expect((await sim.endpoints.rotate(live.id)).warning).toBeUndefined();
  expect((await sim.endpoints.rotate(live.id, { secret })).warning).toBe(live.warning);
});
