import { Webhook as StandardWebhook } from "standardwebhooks";
import { Webhook as SvixWebhook } from "svix";
import { describe, expect, test } from "vitest";
import { loadGateway } from "../../src/gateways/list.ts";
import { audit } from "../../src/index.ts";
import { playing } from "../support/profiles.js";
import { deliveryOf, handler, payAndDeliver } from "../support/servers.js";

test("Svix's test vector", async () => {
  const { headers } = (await loadGateway("standard")).signer.sign(
    { id: "msg_loFOjxBNrRLzqYUf", body: '{"event_type":"ping","data":{"success":true}}' },
    { secrets: ["whsec_plJ3nmyCDGBKInavdOK15jsl"], timeMs: 1731705121_000 },
  );
  expect(headers["svix-signature"]).toBe("v1,rAvfW3dJ/X/qxhsaXPOyyCGmRKsaKWcsNccKXlIktD0=");
});

describe.each([
  ["webhook-", StandardWebhook],
  ["svix-", SvixWebhook],
])("the library for %s headers", (prefix, Webhook) => {
  const verify = (secret, { body, headers }) =>
    new Webhook(secret).verify(
      body,
      Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith(prefix))),
    );

  test("accepts deliveries under either secret during a rotation, and only the new one after it", async () => {
    const { sim, shop, secret: old } = await playing("standard", { start_time: "2030-01-01T00:00:00Z" });
    const { payment_id } = await payAndDeliver(sim, { amount: 5000, external_id: "Déwi 🌺" });
    const { secret } = await sim.endpoints.rotate("shop");
    await payAndDeliver(sim);
    await sim.clock.advance("24h");
    await payAndDeliver(sim);

    const [before, during, after] = shop.requests;
    expect(verify(old, before)).toEqual({
      type: "payment.paid",
      timestamp: "2030-01-01T00:00:00.000Z",
      data: { payment_id, external_id: "Déwi 🌺", amount: 5000, currency: "IDR" },
    });
    expect([verify(old, during), verify(secret, during), verify(secret, after)]).toMatchObject(
      Array(3).fill({ type: "payment.paid" }),
    );
    expect(() => verify(old, after)).toThrow("No matching signature");
  });

  test("passes the audit, and the checks that mean nothing are n/a", async () => {
    const [secret, shipped] = [`whsec_${btoa("a key of twenty-four byte")}`, new Set()];
    const { url } = await handler((request) => {
      try {
        const { type, data } = verify(secret, request);
        if (type === "payment.paid" && Number.isInteger(data.amount)) shipped.add(data.external_id);
        return 200;
      } catch {
        return 400;
      }
    });
    const probe = ({ external_id }) => Number(shipped.has(external_id));
    const { checks } = await audit({ gateway: "standard", url, secret, probe, settle: "0s" });
    const having = (wanted) => checks.filter(({ verdict }) => verdict === wanted).map(({ id }) => id);
    expect([having("fail"), having("warn"), having("n/a")]).toEqual([
      [],
      [],
      ["ping", "legacy-downgrade", "wrong-mode", "provider-down"],
    ]);
    expect(having("pass")).toEqual(expect.arrayContaining(["rotation", "stale", "future", "tampered", "duplicate"]));
  });
});

test("ten attempts keep one id over the specification's example ladder", async () => {
  const { sim, shop } = await playing("standard", { answer: 500 });
  await sim.pay();
  await sim.clock.drain();
  const { attempts, created_at, event_id } = await deliveryOf(sim);
  expect(Date.parse(attempts.at(-1).at) - Date.parse(created_at)).toBe(((75 * 60 + 35) * 60 + 5) * 1000);
  expect(shop.requests.map(({ headers }) => headers["webhook-id"])).toEqual(Array(10).fill(event_id));
});

test("a secret that isn't base64 is refused with the profile's line, and isn't quoted", async () => {
  const { sim } = await playing("standard");
  const secret = "whsec_my-test_secret!";
  for (const call of [() => sim.endpoints.add({ name: "b", secret }), () => sim.endpoints.rotate("shop", { secret })]) {
    await expect(call()).rejects.toThrow(/^secret: must be base64 after whsec_, as \S*standard.yaml:\d+ says$/);
  }
});
