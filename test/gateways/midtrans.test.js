import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import midtrans from "midtrans-client";
import ApiConfig from "midtrans-client/lib/apiConfig.js";
import { expect, test } from "vitest";
import { sign } from "../../src/index.ts";
import { cli, inProject, start } from "../support/processes.js";
import { project } from "../support/projects.js";
import { deliveryOf, gatewayWithShop, handler, http, minutesOf, simulator } from "../support/servers.js";

const KEY = "SB-Mid-server-test";
const orderOf = (order_id, gross_amount = 150_000) => ({ transaction_details: { order_id, gross_amount } });
const CARD = { payment_type: "credit_card", credit_card: { token_id: "t" } };

async function setUp(options) {
  const parts = await gatewayWithShop("midtrans", KEY, { concurrency: 1, ...options });
  const { url } = parts.sim;
  Object.assign(ApiConfig, { CORE_SANDBOX_BASE_URL: url, SNAP_SANDBOX_BASE_URL: `${url}/snap/v1` });
  const [snap, core] = [new midtrans.Snap({ serverKey: KEY }), new midtrans.CoreApi({ serverKey: KEY })];
  const told = async () => (await parts.arrived()).map(({ json }) => `${json.transaction_status} ${json.status_code}`);
  const press = (page, body) =>
    http("POST", page, { body, headers: { "content-type": "application/x-www-form-urlencoded" } });
  return { ...parts, snap, core, told, press };
}

test("the docs' sample input gives the SHA-512 of its four parts", async () => {
  const { body } = await sign({
    gateway: "midtrans",
    secret: "askvnoibnosifnboseofinbofinfgbiufglnbfg",
    body: { order_id: "1111", status_code: "200", gross_amount: "100000.00" },
  });
  expect(JSON.parse(body).signature_key).toMatch(/^edc076b21793ebe3.*af263fc4d4c231$/);
});

test("a notification is flat text in reverse order, and the SDK's notification() agrees with it", async () => {
  const { sim, core, arrived } = await setUp();
  await sim.pay({ external_id: "order-1", amount: 150_000 });
  const [{ json, headers }] = await arrived();
  expect(Object.keys(json)).toEqual([...Object.keys(json)].sort().reverse());
  expect(json).toMatchObject({
    order_id: "order-1",
    gross_amount: "150000.00",
    transaction_status: "settlement",
    signature_key: createHash("sha512").update(`order-1200150000.00${KEY}`).digest("hex"),
  });
  expect(headers["user-agent"]).toBe("Veritrans");
  expect(await core.transaction.notification(json)).toEqual({
    ...json,
    status_message: "Success, transaction is found",
  });
});

test("a Snap order is unknown until its buyer acts, and may be denied before it is paid", async () => {
  const { snap, arrived, press } = await setUp();
  const { token, redirect_url } = await snap.createTransaction({ ...orderOf("o"), custom_field1: "note" });
  expect(token).toMatch(/^[0-9a-f-]{36}$/);
  await expect(snap.transaction.status("o")).rejects.toMatchObject({ httpStatusCode: 404 });
  for (const body of [
    "outcome=failed&method=credit_card",
    "outcome=failed&method=credit_card",
    "outcome=later&method=bank_transfer",
    "outcome=succeeded",
  ])
    await press(redirect_url, body);
  const bodies = (await arrived()).map(({ json }) => json);
  expect(bodies.map(({ transaction_status }) => transaction_status)).toEqual(["deny", "deny", "pending", "settlement"]);
  expect(bodies[3]).toMatchObject({
    custom_field1: "note",
    va_numbers: [{ bank: "bca" }],
    transaction_id: bodies[2].transaction_id,
  });
  const asked = await Promise.all(bodies.map((body) => snap.transaction.notification(body)));
  expect(asked.map(({ transaction_status }) => transaction_status)).toEqual([
    "deny",
    "deny",
    "settlement",
    "settlement",
  ]);
  expect(new Set(asked.map(({ transaction_id }) => transaction_id)).size).toBe(3);
});

test("a charge is pending until it is expired or cancelled, and its order_id is then free", async () => {
  const { core, told } = await setUp();
  const qris = { payment_type: "qris", ...orderOf("o") };
  expect(await core.charge(qris)).toMatchObject({ status_code: "201", actions: [{ name: "generate-qr-code" }] });
  await expect(core.charge(qris)).rejects.toMatchObject({ httpStatusCode: 406 });
  expect((await core.transaction.expire("o")).status_code).toBe("407");
  expect((await core.transaction.status("o")).transaction_status).toBe("expire");
  await expect(core.transaction.cancel("o")).rejects.toMatchObject({ httpStatusCode: 412 });
  const permata = await core.charge({ ...qris, payment_type: "bank_transfer", bank_transfer: { bank: "permata" } });
  expect([permata.permata_va_number, permata.va_numbers]).toEqual([expect.stringMatching(/^\d{16}$/), undefined]);
  expect((await core.transaction.cancel("o")).status_code).toBe("200");
  expect(await told()).toEqual(["pending 201", "expire 202", "pending 201", "cancel 202"]);
});

test("a card is captured, settled a day later, and only then refunded", async () => {
  const { sim, core, told } = await setUp();
  expect((await core.charge({ ...CARD, ...orderOf("o") })).transaction_status).toBe("capture");
  await expect(core.transaction.refund("o", { amount: 1 })).rejects.toMatchObject({ httpStatusCode: 412 });
  expect(await told()).toEqual(["capture 200"]);
  await sim.clock.advance("24h");
  const part = { refund_key: "k", amount: 50_000, reason: "One was broken" };
  expect(await core.transaction.refund("o", part)).toEqual(await core.transaction.refund("o", part));
  await expect(core.transaction.refund("o", { amount: 100_001 })).rejects.toMatchObject({ httpStatusCode: 412 });
  await core.transaction.refund("o");
  expect(await told()).toEqual(["settlement 200", "partial_refund 200", "refund 200"]);
  expect(await core.transaction.status("o")).toMatchObject({
    refund_amount: "150000.00",
    refunds: [{ refund_key: "k" }, { refund_amount: "100000.00" }],
  });
});

test("a capture that is cancelled is never settled", async () => {
  const { sim, core, told } = await setUp();
  await core.charge({ ...CARD, ...orderOf("o") });
  await core.transaction.cancel("o");
  await sim.clock.advance("2 days");
  expect(await told()).toEqual(["capture 200", "cancel 200"]);
});

test("an application's order is paid by its order_id, and gets no second payment", async () => {
  const { sim, snap, told } = await setUp();
  await snap.createTransaction(orderOf("order-9"));
  await expect(sim.pay({ external_id: "order-9" })).rejects.toMatchObject({ code: "order_pending" });
  await cli(["pay", "order-9", "--server", sim.url]);
  expect(await told()).toEqual(["pending 201", "settlement 200"]);
});

test("mistakes become the SDK's usual exception", async () => {
  const { sim, snap, core } = await setUp();
  await expect(
    new midtrans.Snap({ serverKey: "SB-Mid-server-wrong" }).createTransaction(orderOf("o")),
  ).rejects.toMatchObject({ httpStatusCode: 401 });
  await expect(
    snap.createTransaction({ ...orderOf("o"), item_details: [{ price: 1, quantity: 1 }] }),
  ).rejects.toMatchObject({
    httpStatusCode: 400,
    ApiResponse: { error_messages: ["transaction_details.gross_amount is not equal to the sum of item_details"] },
  });
  await core.charge({ ...orderOf("o", "5000"), payment_type: "qris" });
  await expect(snap.createTransaction(orderOf("o"))).rejects.toThrow(
    "transaction_details.order_id has already been taken",
  );
  await expect(core.transaction.approve("o")).rejects.toThrow("doesn't simulate POST /v2/o/approve");
  await sim.pay({ external_id: "transfer", method: "bank_transfer" });
  await expect(core.transaction.refund("transfer")).rejects.toThrow("bank transfer can't be refunded");
});

test.each([
  [500, [0, 2]],
  [404, [0, 2, 12]],
  [503, [0, 2, 12, 42, 132]],
  [302, [0]],
  [502, [0, 2, 12, 42, 132, 342]],
])("an answer of %i is tried at the minutes %j", async (answer, minutes) => {
  const { sim } = await setUp({ answer });
  await sim.pay();
  await sim.clock.drain();
  const delivery = await deliveryOf(sim);
  expect([minutesOf(delivery), delivery.status]).toEqual([minutes, "exhausted"]);
});

test("a 307 is followed with the same body, for at most five hops, and under the address rules", async () => {
  const { sim, shop } = await setUp();
  const end = await handler();
  const redirectTo = async (location) => {
    shop.answer = (_, response) => void response.writeHead(307, { location }).end();
    shop.requests.length = 0;
    await sim.pay();
    await sim.clock.advance("0s");
    return deliveryOf(sim);
  };
  expect(await redirectTo(end.url)).toMatchObject({
    status: "delivered",
    attempts: [{ status_code: 200, location: end.url }],
  });
  expect(end.requests[0].body).toBe(shop.requests[0].body);
  expect([(await redirectTo("/again")).status, shop.requests.length]).toEqual(["retrying", 6]);
  expect((await redirectTo("file:///etc/hostname")).attempts).toMatchObject([{ status_code: 307 }]);
});

test("the override header replaces the endpoints, and the append header adds to them", async () => {
  const { sim, shop, core } = await setUp();
  const other = await handler();
  const { common } = core.httpClient.http_client.defaults.headers;
  common["X-Append-Notification"] = `${other.url}/a, ${other.url}/b`;
  await core.charge({ ...CARD, ...orderOf("appended") });
  common["X-Override-Notification"] = `${other.url}/a`;
  await core.charge({ ...CARD, ...orderOf("overridden") });
  await sim.pay({ external_id: "plain" });
  await sim.clock.advance("0s");
  const seenBy = ({ requests }) => requests.map(({ url, body }) => `${url} ${JSON.parse(body).order_id}`).sort();
  expect([seenBy(shop), seenBy(other)]).toEqual([
    ["/hook appended", "/hook plain"],
    ["/hook/a appended", "/hook/a overridden", "/hook/b appended"],
  ]);
  common["X-Override-Notification"] = Array(4).fill(other.url).join(",");
  await expect(core.charge({ ...CARD, ...orderOf("many") })).rejects.toThrow("at most 3");
});

test("a URL in a header passes the same rules as an endpoint's", async () => {
  const { url } = await simulator({ gateway: "midtrans", strict_urls: true });
  const headers = { authorization: `Basic ${btoa(`${KEY}:`)}`, "x-override-notification": "https://127.0.0.1/hook" };
  expect((await http("POST", `${url}/snap/v1/transactions`, { body: orderOf("o"), headers })).status).toBe(400);
});

test("the dashboard's test is signed, and unknown to the status API", async () => {
  const { sim, core, arrived } = await setUp();
  await sim.endpoints.ping("shop");
  const [{ json }] = await arrived();
  expect(json).toMatchObject({
    order_id: expect.stringMatching(/^payment_notif_test_/),
    signature_key: expect.stringMatching(/^[0-9a-f]{128}$/),
  });
  await expect(core.transaction.notification(json)).rejects.toMatchObject({ httpStatusCode: 404 });
});

test("the preload points the SDK at the simulator, in production too, and needs its address", async () => {
  const script =
    'const { Snap } = require("midtrans-client"); console.log(new Snap({ isProduction: true }).apiConfig.getSnapApiBaseUrl())';
  const run = (env) =>
    start(["--require", "hookladder/preload/midtrans", "-e", script], { cwd: inProject(""), env }).ended;
  expect((await run({ HOOKLADDER_URL: "http://127.0.0.1:1/" })).stdout).toBe("http://127.0.0.1:1/snap/v1\n");
  expect(await run({})).toMatchObject({ code: 1, stderr: expect.stringContaining("HOOKLADDER_URL isn't set") });
});

test("an application whose first order doesn't reach the simulator is stopped there", async () => {
  const shop = await handler();
  const new_order = `echo >> orders; echo '{"external_id": "o'$$'", "amount": 5}'`;
  const folder = project({ webhook: shop.url, secret: KEY, new_order });
  writeFileSync(join(folder.cwd, "package.json"), '{"dependencies": {"midtrans-client": "1"}}');
  const { code, stdout, stderr } = await folder.test("--gateway", "midtrans").ended;
  expect([code, stdout + stderr]).toEqual([3, expect.stringMatching(/never reached the simulator.*app\.preload/)]);
  expect([folder.read("orders"), shop.requests]).toEqual(["\n", []]);
});

const TRANSFER = { payment_type: "bank_transfer", bank_transfer: { bank: "bca" } };

test("an Idempotency-Key gets its first success again, for five minutes", async () => {
  const { sim } = await setUp();
  const headers = { authorization: `Basic ${btoa(`${KEY}:`)}`, "idempotency-key": "once" };
  const charge = (body) => http("POST", `${sim.url}/v2/charge`, { body, headers });
  expect((await charge({})).status).toBe(400);
  const body = { ...orderOf("order-1"), ...TRANSFER };
  const { json } = await charge(body);
  await sim.payments.settle(json.transaction_id);
  expect((await charge(body)).json).toEqual(json);
  await sim.clock.advance("5m");
  expect((await charge(body)).status).toBe(406);
});

test("a second Snap token for an order that nobody has opened revokes the first", async () => {
  const { snap, press, told } = await setUp();
  const first = await snap.createTransaction(orderOf("order-1"));
  const second = await snap.createTransaction(orderOf("order-1"));
  expect((await press(first.redirect_url, "outcome=succeeded&method=qris")).status).toBe(409);
  await press(second.redirect_url, "outcome=later&method=qris");
  await expect(snap.createTransaction(orderOf("order-1"))).rejects.toThrow("already been taken");
  expect(await told()).toEqual(["pending 201"]);
});

test("an expiry counts from the time that is given, and metadata comes back", async () => {
  const { sim, core, snap, arrived } = await setUp();
  const inWib = (minutes) =>
    `${new Date(Date.now() + (420 + minutes) * 60_000).toISOString().slice(0, 19).replace("T", " ")} +0700`;
  const custom_expiry = { order_time: inWib(-30), expiry_duration: 60 };
  await core.charge({ ...orderOf("core"), ...TRANSFER, custom_expiry, metadata: { cart: 7 } });
  await snap.createTransaction({ ...orderOf("snap"), expiry: { start_time: inWib(120), duration: 1, unit: "hours" } });
  const lives = (await sim.payments.list()).data.map(
    ({ created_at, expires_at }) => Date.parse(expires_at) - Date.parse(created_at),
  );
  expect(lives.map((ms) => Math.round(ms / 600_000) * 10)).toEqual([180, 30]);
  expect((await arrived())[0].json.metadata).toEqual({ cart: 7 });
  const past = { order_time: inWib(-90), expiry_duration: 60 };
  await expect(core.charge({ ...orderOf("late"), ...TRANSFER, custom_expiry: past })).rejects.toThrow("in the future");
});

test("a Snap page expires untold, but not once its buyer has chosen how to pay", async () => {
  const { sim, snap, press, told } = await setUp();
  const open = (id) =>
    snap.createTransactionRedirectUrl({ ...orderOf(id), page_expiry: { duration: 10, unit: "minutes" } });
  await open("left");
  await press(await open("chosen"), "outcome=later&method=bank_transfer");
  await sim.clock.advance("1h");
  expect([(await sim.payments.list()).data.map(({ status }) => status), await told()]).toEqual([
    ["pending", "expired"],
    ["pending 201"],
  ]);
});

test("a pending bank transfer is told of, and an order that was denied expires", async () => {
  const { sim, snap, press, told } = await setUp();
  await sim.payments.create({ method: "bank_transfer", expires_in: "9d" });
  await press(await snap.createTransactionRedirectUrl(orderOf("order-1")), "outcome=failed&method=credit_card");
  await sim.clock.advance("1d");
  expect(await told()).toEqual(["pending 201", "deny 202", "expire 202"]);
});
