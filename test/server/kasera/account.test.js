import { expect, test } from "vitest";
import { documentedApi, refusal } from "../../support/payment-api.js";
import { serve } from "../../support/processes.js";
import { simulator } from "../../support/servers.js";

async function withAccount(account) {
  const sim = await simulator({ gateway_options: { account } });
  const api = await documentedApi(sim);
  const open = (body, headers) => api.call("POST", "/transactions", { amount: 50_000, ...body }, headers);
  return { sim, api, open, count: async () => (await sim.payments.list({ limit: 100 })).data.length };
}

test("there is no limit until one is set, and then it is 300 calls a minute for each key", async () => {
  const { sim, api, open, count } = await withAccount({});
  async function statusesOf(calls) {
    const statuses = new Set();
    for (let call = 0; call < calls; call++) statuses.add((await api.call("GET", "/payment_methods")).status);
    return [...statuses];
  }
  expect(await statusesOf(301)).toEqual([200]);
  await sim.account.update({ rate_limit: true });
  expect(await statusesOf(300)).toEqual([200]);
  await sim.clock.advance("20s");
  expect(await open()).toMatchObject({ ...refusal(429, "rate_limited"), headers: { "retry-after": "40" } });
  expect(await count()).toBe(0);
  expect((await (await documentedApi(sim, "kp_test_other")).call("GET", "/transactions")).status).toBe(200);
  await sim.clock.advance("40s");
  expect((await open()).status).toBe(201);
});

test("each transaction can be read once a second", async () => {
  const { sim, api } = await withAccount({ read_limit: true });
  const [one, other] = [await api.create(), await api.create()];
  const read = async ({ id }) => (await api.call("GET", `/transactions/${id}`)).status;
  expect([await read(one), await read(one), await read(other)]).toEqual([200, 429, 200]);
  await sim.clock.advance("1s");
  expect(await read(one)).toBe(200);
});

test("a revoked key is refused, and too many wrong keys are throttled", async () => {
  const { sim, open } = await withAccount({ revoked_keys: ["kp_test_old"], failed_auth_limit: 1 });
  const old = await documentedApi(sim, "kp_test_old");
  expect(await old.call("GET", "/transactions")).toMatchObject(refusal(401, "unauthorized"));
  expect(await old.call("GET", "/transactions")).toMatchObject(refusal(429, "rate_limited"));
  expect((await open()).status).toBe(201);
});

test("a suspended account creates nothing, but still reads and replays", async () => {
  const { sim, api, open, count } = await withAccount({});
  const { json: made } = await open({}, { "Idempotency-Key": "k" });
  await sim.account.update({ suspended: true });
  expect(await open()).toMatchObject(refusal(403, "merchant_suspended"));
  expect(await open({}, { "Idempotency-Key": "k" })).toMatchObject({ status: 200, json: made });
  expect([await api.get(`/transactions/${made.id}`), await count()]).toEqual([made, 1]);
  await sim.account.restore();
  expect((await open()).status).toBe(201);
});

test("an unverified account takes ten payments, even when they come at once", async () => {
  const { open, count } = await withAccount({ verified: false });
  const answers = await Promise.all(Array.from({ length: 12 }, () => open()));
  expect(answers.filter(({ status }) => status !== 201)).toMatchObject(
    Array(2).fill(refusal(429, "unverified_count_cap")),
  );
  expect(await count()).toBe(10);
});

test("an unverified account takes Rp1,000,000 in all", async () => {
  const { open } = await withAccount({ verified: false });
  await open({ amount: 990_000 });
  expect(await open({ amount: 10_001 })).toMatchObject(refusal(429, "unverified_amount_cap"));
  expect((await open({ amount: 10_000 })).status).toBe(201);
});

test("a disabled method leaves the catalogue, and can't be named", async () => {
  const { api, open } = await withAccount({ disabled_methods: ["qris"] });
  expect((await api.get("/payment_methods")).data.map(({ code }) => code)).not.toContain("qris");
  expect(await open({ payment_methods: ["qris"] })).toMatchObject(refusal(422, "payment_method_unavailable"));
  expect(await open({ amount: 5000 })).toMatchObject(refusal(422, "amount_too_small"));
});

test("with no method named, a buyer's detail is required only when every enabled method needs one", async () => {
  const { open } = await withAccount({ disabled_methods: ["qris", "card"] });
  expect(await open()).toMatchObject(refusal(422, "customer_required"));
  expect((await open({ customer: { name: "Dewi" } })).status).toBe(201);
});

test("the account says what checkout asks for, unless the request has a checkout of its own", async () => {
  const { api } = await withAccount({ is_email_required: true });
  async function statusOnceSubmitted(body) {
    const { id, checkout_url } = await api.create(body);
    await fetch(checkout_url, { method: "POST", body: new URLSearchParams({ outcome: "succeeded" }) });
    return (await api.get(`/transactions/${id}`)).status;
  }
  expect([await statusOnceSubmitted(), await statusOnceSubmitted({ checkout: {} })]).toEqual(["pending", "succeeded"]);
});

test("a large payment can be made to need the buyer's name and contact", async () => {
  const { open } = await withAccount({ buyer_details_required: true });
  const large = { amount: 1_000_001, delivery_date: "2027-01-05", delivery_terms_shown: true };
  expect(await open(large)).toMatchObject(refusal(422, "buyer_name_required"));
  expect(await open({ ...large, customer: { name: "Dewi" } })).toMatchObject(refusal(422, "buyer_contact_required"));
  expect((await open({ ...large, customer: { name: "Dewi", phone: "08123456789" } })).status).toBe(201);
});

test("a staged 500 has the provider's code", async () => {
  const { sim, open } = await withAccount({});
  await sim.apiFaults.add({ kind: "status", status: 500, times: 1 });
  expect(await open()).toMatchObject(refusal(500, "internal"));
});

test("the command line changes the account, and a bad change changes nothing", async () => {
  const server = await serve();
  const shown = async () => JSON.parse((await server.cli("account", "show", "--json")).stdout);
  await server.cli("account", "set", "rate_limit=5", "disabled_methods=qris,card");
  const refused = await server.cli("account", "set", "verified=false", "suspend=true");
  expect(refused.stderr).toContain("suspended");
  expect(await shown()).toMatchObject({ rate_limit: 5, disabled_methods: ["qris", "card"], verified: true });
  await server.cli("account", "restore");
  expect(await shown()).toMatchObject({ rate_limit: false, disabled_methods: [] });
});
