import { join } from "node:path";
import { expect, test } from "vitest";
import { insightFlags } from "../support/applications.js";
import { exampleShop, paymentApi } from "../support/payment-api.js";
import { cli } from "../support/processes.js";
import { closedPortUrl, http, simulator, tempFile, tempFolder, withShop } from "../support/servers.js";

const typesAt = (shop) => shop.requests.map(({ body }) => JSON.parse(body).type);
const simulateUrl = ({ checkout_url }) => `${checkout_url.replace("/p/", "/api/v1/checkout/")}/simulate-payment`;
const simulate = (transaction, body) =>
  http("POST", simulateUrl(transaction), { body, headers: { "Content-Type": "application/json" } });
const submit = ({ checkout_url }, body) =>
  http("POST", checkout_url, { body, headers: { "Content-Type": "application/x-www-form-urlencoded" } });

test("a handler that calls back during an advance finds its payment succeeded", async () => {
  const { sim, shop } = await withShop();
  const statuses = [];
  shop.answer = async ({ body }) => {
    statuses.push((await paymentApi(sim).get(`/transactions/${JSON.parse(body).data.payment_request_id}`)).status);
    return 500;
  };
  await sim.pay();
  await sim.clock.advance("34h");
  expect(statuses).toEqual(Array(7).fill("succeeded"));
});

test("paying in every way at the same moment makes one payment.paid", async () => {
  const { sim, shop } = await withShop();
  const transaction = await paymentApi(sim).create();
  const settle = () => sim.payments.settle(transaction.id);
  const [first, second, simulated] = await Promise.all([
    settle(),
    settle(),
    simulate(transaction),
    submit(transaction, "outcome=succeeded"),
  ]);
  await sim.clock.advance("2h");
  expect([first, simulated.status, simulated.json.status]).toEqual([second, 200, "succeeded"]);
  expect(typesAt(shop)).toEqual(["payment.paid"]);
  await expect(sim.payments.settle(transaction.id, { outcome: "failed" })).rejects.toMatchObject({ status: 409 });
});

test("a transaction expires on the clock, and only the control API can pay it after that", async () => {
  const { sim, shop } = await withShop(200, { start_time: "2026-12-25T02:00:00+07:00" });
  const transaction = await paymentApi(sim).create({ expires_in_minutes: 5 });
  expect((await sim.clock.advance("299s")).next_due_at).toBe("2026-12-24T19:05:00.000Z");
  expect(shop.requests).toEqual([]);
  await sim.clock.advance("1h");
  expect(JSON.parse(shop.requests[0].body)).toMatchObject({
    type: "payment.expired",
    created_at: "2026-12-25T02:05:00+07:00",
  });
  expect([(await simulate(transaction)).status, (await submit(transaction, "outcome=succeeded")).status]).toEqual([
    409, 409,
  ]);
  await sim.payments.settle(transaction.id);
  await sim.clock.advance("0s");
  expect(typesAt(shop)).toEqual(["payment.expired", "payment.paid"]);
});

test("one advance expires many, and climbs all their ladders", async () => {
  const { sim } = await withShop();
  await sim.faults.add("shop", { kind: "refuse" });
  for (let made = 0; made < 250; made++) await sim.payments.create();
  await sim.clock.advance("35h");
  expect((await sim.deliveries.summary()).counts.exhausted).toBe(250);
});

test("a running clock expires by itself, also after a restart", async () => {
  const db = join(tempFolder(), "state.db");
  const { sim, shop } = await withShop(200, { db });
  await sim.payments.create();
  await sim.close();
  await simulator({ db, speed: 1_000_000 });
  expect(JSON.parse((await shop.received(1)).body).type).toBe("payment.expired");
});

test("simulate-payment takes an outcome, and is 404 for a live payment or a wrong token", async () => {
  const sim = await simulator();
  const transaction = await paymentApi(sim).create();
  const forged = { checkout_url: transaction.checkout_url.replace(/\/p\/.{8}/, "/p/AAAAAAAA") };
  expect((await simulate(forged)).status).toBe(404);
  expect((await simulate(await paymentApi(sim, "kp_live_any").create())).status).toBe(404);
  expect((await simulate(transaction, { outcome: "paid" })).status).toBe(422);
  expect((await simulate(transaction, { outcome: "expired" })).json.status).toBe("expired");
});

test("checkout collects what is required, prices the chosen method, and keeps return_url's query", async () => {
  const api = paymentApi(await simulator());
  const transaction = await api.create({
    checkout: { is_phone_required: true },
    return_url: "http://localhost:1/done?a=b%20c#top",
  });
  expect((await submit(transaction, "method=va_bri&name=Dewi")).status).toBe(422);
  const { headers } = await submit(transaction, "method=va_bri&name=Dewi&phone=0812-3456+789");
  expect(headers.location).toBe(`http://localhost:1/done?a=b%20c&id=${transaction.id}&status=succeeded#top`);
  expect(await api.get(`/transactions/${transaction.id}`)).toMatchObject({
    payment_method: "va_bri",
    fee: 5000,
    customer: { phone: "08123456789" },
  });
});

test("run --new-order pays the example shop's own transactions", async () => {
  const { port } = new URL(await closedPortUrl());
  const url = await exampleShop(`http://127.0.0.1:${port}`, "s3cret");
  const late =
    "endpoints: { shop: }\nsteps:\n- create: { as: order }\n- advance: 2h\n- expect: { event: payment.expired, effects: 0 }\n- settle: order\n- expect: { event: payment.paid, effects: 1 }";
  const { code, stdout } = await cli([
    "run",
    "builtin:handler",
    tempFile("late.yaml", late),
    "--strict",
    "--port",
    port,
    "--target",
    `shop=${url}/webhook`,
    "--secret",
    "s3cret",
    ...insightFlags(url, "shipments"),
  ]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/6 scenarios.* 0 failed, 0 skipped/)]);
});
