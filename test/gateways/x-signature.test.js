import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audit, connect } from "../../src/index.ts";
import { cli, serve } from "../support/processes.js";
import { PARTNER } from "../support/profiles.js";
import { deliveryOf, handler, LADDER_MINUTES, minutesOf, tempFolder } from "../support/servers.js";

const SECRET = "c2VjcmV0dG9rZW4=";

/** The handler that tutorials teach, with at most one fault. */
async function tutorialShop(fault) {
  const orders = new Map();
  const shop = await handler(({ headers, body }) => {
    let event;
    try {
      event = JSON.parse(body);
    } catch {
      return 400;
    }
    const signed = fault === "raw-body" ? JSON.stringify(event) : body;
    const expected = Buffer.from(createHmac("sha256", SECRET).update(signed).digest("hex"));
    const given = Buffer.from(headers["x-signature"] ?? "");
    const isSigned = given.length === expected.length && timingSafeEqual(given, expected);
    if (!isSigned && !(fault === "unsigned" && given.length === 0)) return 401;
    if (shop.isDown) return 503;
    const order = orders.get(event.transaction_id);
    const isPaid = event.status === "paid" || (fault === "not-paid" && event.status === "failed");
    if (!order || !isPaid || event.amount !== order.amount || order.shipments > 0) return 200;
    order.shipments++;
    return 200;
  });
  const new_order = (_, external_id = randomUUID()) => {
    orders.set(external_id, { amount: 80_000, shipments: 0 });
    return { external_id, amount: 80_000 };
  };
  return Object.assign(shop, { new_order, probe: ({ external_id }) => orders.get(external_id).shipments });
}

const auditOf = ({ url, new_order, probe }, options) =>
  audit({ gateway: "x-signature", url, secret: SECRET, new_order, probe, settle: "0s", ...options });
const idsWith = ({ checks }, ...verdicts) =>
  checks.filter(({ verdict }) => verdicts.includes(verdict)).map(({ id }) => id);

test("it goes through serve, pay and the ladder", async () => {
  const [shop, cwd] = [await tutorialShop(), tempFolder()];
  const server = await serve(
    ["--gateway", "x-signature", "--forward-to", shop.url, "--secret", SECRET, "--speed", "0"],
    { cwd },
  );
  const order = shop.new_order(server.url, "order-1");
  shop.isDown = true;
  expect((await server.cli("pay", "--amount", "80.000", "--external-id", "order-1")).stdout).toMatch(
    /^payment.completed .*\n.*503/,
  );
  await server.cli("clock", "advance", "10h");
  shop.isDown = false;
  await server.cli("clock", "drain");

  const delivery = await deliveryOf(connect(server.url));
  expect([delivery.status, minutesOf(delivery), shop.probe(order)]).toEqual(["delivered", LADDER_MINUTES, 1]);
  expect(delivery.body).toBe(
    `{"event":"payment.completed","event_id":"${delivery.event_id}","transaction_id":"order-1","amount":80000,"status":"paid"}`,
  );
  expect(existsSync(join(cwd, ".hookladder/x-signature.db"))).toBe(true);
  expect((await server.cli("pay", "--set", "amonut=1")).stderr).toContain('did you mean "amount"?');
});

test("it passes a strict audit, where what means nothing is n/a with the reason", async () => {
  const shop = await tutorialShop();
  const down = (isDown) => () => Object.assign(shop, { isDown });
  const result = await auditOf(shop, { strict: true, break: down(true), repair: down(false) });
  expect([result.ok, idsWith(result, "n/a")]).toEqual([
    true,
    [
      "rotation",
      "clock-skew",
      "ping",
      "legacy-downgrade",
      "stale",
      "future",
      "wrong-currency",
      "wrong-mode",
      "refund",
      "paid-after-refund",
      "dispute",
      "return-unpaid",
      "return-race",
      "early-webhook",
      "price-tamper",
      "provider-down",
    ],
  ]);
  expect(result.checks.find(({ id }) => id === "stale").detail).toBe("x-signature signs no timestamp.");
});

test.each(["raw-body", "unsigned", "not-paid"])("its fault %s shows as that check alone", async (fault) => {
  expect(idsWith(await auditOf(await tutorialShop(fault)), "fail", "warn")).toEqual([fault]);
});

test("audited as another gateway's, it is pointed to --gateway", async () => {
  expect((await auditOf(await tutorialShop(), { gateway: undefined })).checks[0].detail).toContain("--gateway");
});

test("an audit of only checks that mean nothing is refused", async () => {
  await expect(auditOf(await tutorialShop(), { only: ["stale"] })).rejects.toThrow(
    "None of these checks means anything",
  );
});

test.each([SECRET, `shop=${SECRET}`])("run takes --secret %s", async (secret) => {
  const { url } = await tutorialShop();
  const { code, stdout } = await cli([
    "run",
    "builtin:handler",
    "--gateway",
    "x-signature",
    "--target",
    `shop=${url}`,
    "--secret",
    secret,
  ]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/n\/a +The handler finds its secret.*\n.*one secret at a time/),
  ]);
});

test.each([
  [["--secret", "shpo=hunter2"], 'did you mean "shop"?'],
  [["--secret", "hunter2=", "--secret", "hunter2=x"], "With several secrets"],
  [["--secrt=hunter2"], "unknown option"],
  [["--gateway", "standard", "--secret", "hunter2!"], "must be base64"],
  [["--gateway", "standrad"], 'did you mean "standard"?'],
])("run %j is refused, and prints no secret", async (flags, message) => {
  const { code, stdout, stderr } = await cli(["run", "builtin:handler", "--json", ...flags]);
  expect([code, stderr, stdout + stderr]).toEqual([
    2,
    expect.stringContaining(message),
    expect.not.stringContaining("hunter2"),
  ]);
});

test("the config names a profile from its own folder, and its endpoints are checked against it", async () => {
  const folder = tempFolder();
  const config = join(folder, "hookladder.yaml");
  writeFileSync(join(folder, "partner.yaml"), PARTNER);
  writeFileSync(config, "gateway: partner.yaml\nendpoints:\n  shop: { events: [payment.failed] }\n");
  expect((await cli(["serve", "--config", config])).stderr).toMatch(
    /hookladder.yaml:3:\d+: events: "payment.failed" is unknown/,
  );
  writeFileSync(config, "gateway: partner.yaml\n");
  expect((await connect((await serve(["--config", config])).url).gateway()).name).toBe("Partner");
});

test("gateways lists them", async () => {
  const { data } = JSON.parse((await cli(["gateways", "--json"])).stdout);
  expect(data.map(({ name }) => name)).toEqual(["kasera", "stripe", "midtrans", "xendit", "standard", "x-signature"]);
});
