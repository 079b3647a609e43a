import { createHash, createHmac } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { loadGateway } from "../../src/gateways/list.ts";
import { cli, inProject } from "../support/processes.js";
import { PARTNER, playing, profileFile } from "../support/profiles.js";
import { deliveryOf, hmac, http, minutesOf, payAndDeliver } from "../support/servers.js";

const example = (name) => inProject(`examples/profiles/${name}.yaml`);
const withBody = (body, rest = "signature: { header: X-Sig }") =>
  profileFile(`${rest}\nevents:\n  paid:\n    body: ${body}\n`);

test("a profile gives the body, the headers, the signature and the ladder", async () => {
  const { sim, shop, secret } = await playing(profileFile(), { answer: 500 });
  const { event_id } = await sim.pay({ amount: 75_000, external_id: 'a "b" {amount} $&' });
  await sim.clock.drain();

  const { headers, body } = shop.requests[0];
  const t = /^t=(\d+),/.exec(headers["x-signature"])[1];
  expect(JSON.parse(body)).toEqual({ status: "PAID", bill: { ref: 'a "b" {amount} $&', total: 75_000 } });
  expect(headers).toMatchObject({ "x-event-id": event_id, "x-signature": `t=${t},v1=${hmac(secret, `${t}.${body}`)}` });
  const delivery = await deliveryOf(sim);
  expect(minutesOf(delivery)).toEqual([0, 1, 6, 36]);
  expect(headers).toMatchObject(delivery.attempts[0].request_headers);
  expect(delivery.attempts[0].signed_content).toBe(`${t}.${body}`);
  expect(await sim.gateway()).toMatchObject({ name: "Partner", ladder: ["1m", "5m", "30m"], ping_type: null });
});

test("a value alone keeps its type, and a literal is typed only where nothing is lost", async () => {
  const body = `{ a: "{amount}", b: "{amount}.00", c: "{livemode}", d: "{timestamp}", e: ["{currency}"], f: 7, g: "7", h: 00, i: 1.50, j: true, k: null, l: '{"x":1}' }`;
  const { sim } = await playing(withBody(body), { start_time: "2001-09-09T01:46:40Z" });
  const { body: sent } = await payAndDeliver(sim, { amount: 5, currency: "usd", set: { f: 8 } });
  expect(JSON.parse(sent)).toEqual({
    a: 5,
    b: "5.00",
    c: false,
    d: 1e9,
    e: ["USD"],
    f: 8,
    g: "7",
    h: "00",
    i: "1.50",
    j: true,
    k: null,
    l: '{"x":1}',
  });
});

test("an order's id stays one header's text", async () => {
  const { sim, shop } = await playing(
    withBody("{ a: b }", 'signature: { header: X-Sig }\nheaders: { X-Order: "{external_id}" }'),
  );
  await payAndDeliver(sim, { external_id: "é\r\nX-Admin: 1" });
  expect([shop.requests[0].headers["x-order"], shop.requests[0].headers["x-admin"]]).toEqual([
    "%C3%A9%0D%0AX-Admin: 1",
    undefined,
  ]);
});

test.each([
  ["header: X-Token", ({ headers }) => headers["x-token"]],
  ["field: auth.token", ({ body }) => JSON.parse(body).auth.token],
])("a token in the %s is sent, and is masked in the log however short", async (place, tokenOf) => {
  const { sim, shop } = await playing(withBody("{ a: b }", `signature: { algorithm: token, ${place} }`), {
    secret: "t0k",
  });
  const delivery = await payAndDeliver(sim);
  expect([tokenOf(shop.requests[0]), JSON.stringify(delivery).includes("t0k")]).toEqual(["t0k", false]);
});

test("a hex key, milliseconds, a rotation's separator and a URL to sign", async () => {
  const signature = `signature:
  algorithm: hmac-sha1
  key: hex
  content: "{timestamp}:{url}:{field:a.0.b}:{field:absent}"
  url: https://shop.example/hook
  timestamp_format: milliseconds
  header: X-Sig
  value: "ts={timestamp};{signatures}"
  entry: "h1={signature}"
  separator: ";"`;
  const options = { secret: "00ff", start_time: "2001-09-09T01:46:40Z", signature_time: "simulated" };
  const { sim, shop } = await playing(withBody('{ a: [{ b: "{amount}" }] }', signature), options);
  await sim.endpoints.rotate("shop", { secret: "abcd" });
  await payAndDeliver(sim, { amount: 9 });
  const under = (key) =>
    createHmac("sha1", Buffer.from(key, "hex")).update("1000000000000:https://shop.example/hook:9:").digest("hex");
  expect(shop.requests[0].headers["x-sig"]).toBe(`ts=1000000000000;h1=${under("abcd")};h1=${under("00ff")}`);
});

test("what a profile doesn't send is refused when asked for, and a payment still expires", async () => {
  const { sim, shop } = await playing(profileFile());
  await expect(sim.pay({ outcome: "expired" })).rejects.toThrow("Partner sends no event when a payment has expired");
  await expect(sim.endpoints.ping("shop")).rejects.toThrow("Partner has no ping");
  const [lapsing, bought] = [await sim.payments.create(), await sim.payments.create()];
  expect((await http("POST", bought.checkout_url)).status).toBe(303);
  await sim.clock.advance("2h");
  expect([(await sim.payments.get(lapsing.id)).status, shop.requests.length]).toEqual(["expired", 1]);
  expect((await sim.endpoints.rotate("shop")).previous_secret_expires_at).toBeNull();
});

const sign = (hash, text, encoding) => createHmac(hash, "k3y").update(text).digest(encoding);

test.each([
  ["tripay", ({ headers, body }) => [headers["x-callback-signature"], sign("sha256", body, "hex")]],
  ["paystack", ({ headers, body }) => [headers["x-paystack-signature"], sign("sha512", body, "hex")]],
  ["razorpay", ({ headers, body }) => [headers["x-razorpay-signature"], sign("sha256", body, "hex")]],
  [
    "square",
    ({ headers, body }, url) => [headers["x-square-hmacsha256-signature"], sign("sha256", url + body, "base64")],
  ],
  [
    "duitku",
    ({ body }) => [
      new URLSearchParams(body).get("signature"),
      createHash("md5").update("D00015000a&b=c dk3y").digest("hex"),
    ],
  ],
  [
    "doku",
    ({ headers, body }) => {
      const digest = createHash("sha256").update(body).digest("base64");
      const time = /^[\d-]{10}T[\d:]{8}Z$/.exec(headers["request-timestamp"]);
      const lines = `Client-Id:BRN-0001\nRequest-Id:${headers["request-id"]}\nRequest-Timestamp:${time}\nRequest-Target:/hook\nDigest:${digest}`;
      return [headers.signature, `HMACSHA256=${sign("sha256", lines, "base64")}`];
    },
  ],
])("the example for %s signs as its scheme says, and plays builtin:handler", async (name, compare) => {
  const { sim, shop } = await playing(example(name), { secret: "k3y" });
  await payAndDeliver(sim, { amount: 5000, external_id: "a&b=c d" });
  const [sent, wanted] = compare(shop.requests[0], shop.url);
  expect(sent).toBe(wanted);
  const { stdout } = await cli(["run", "builtin:handler", "--gateway", example(name), "--strict", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ ok: true, counts: { pass: 11, "n/a": 1 } });
});

test("a refusal in the body of a 200 is retried", async () => {
  const answers = ['{"success":false}', '{"success":true}'];
  const { sim } = await playing(example("tripay"), { answer: (_, response) => void response.end(answers.shift()) });
  await sim.pay();
  await sim.clock.drain();
  expect((await deliveryOf(sim)).attempts.map(({ acknowledged }) => acknowledged)).toEqual([false, true]);
});

test.each([
  ["signature:", "signatur:", /:2:1: signatur: unknown key; did you mean "signature"\?/],
  ['"{amount}"', '"{amuont}"', /:10:\d+: total: \{amuont\} is an unknown placeholder; did you mean "amount"\?/],
  ['"{external_id}"', '"{external-id}"', /did you mean "external_id"\?/],
  ['"{amount}"', "{amount}", /:10:\d+: a value with a placeholder needs quotes/],
  ['"{timestamp}.{body}"', "{timestamp}.{body}", /:3:\d+: a value with a placeholder needs quotes/],
  ['"{amount}"', '"{{amount}}"', /single braces/],
  ['"{amount}"', '"{amount"', /lacks a brace/],
  ["status: PAID", "status: *paid", /no anchor is named "paid"/],
  ['"{amount}"', '"{secret}"', /\{secret\} can't be used here/],
  ['"{id}"', '"a\\nb"', /:6:\d+: X-Event-Id: has a line break/],
  ["X-Event-Id", "Content-Length", /HTTP itself sets/],
  ["X-Event-Id", "x-signature", /given twice/],
  ["  header: X-Signature\n", "", /say where the signature goes/],
  ["header: X-Signature", "field: sig", /can't cover the whole body/],
  ["signature:", "signature:\n  algorithm: sha256", /sha256 has no key/],
  ["signature:", "signature:\n  algorithm: hmac-sha265", /did you mean "hmac-sha256"\?/],
  ["t={timestamp},v1", "v1", /no header carries it/],
  ["v1={signature}", "v1", /needs \{signature\} once/],
  [".{body}", ".{header:X-Event-Idd}", /did you mean "X-Event-Id"\?/],
  [".{body}", ".{field:bill.totl}", /did you mean "bill.total"\?/],
  ["ladder:", "body_format: form\nladder:", /a form has no nested values/],
  ["  paid:", "  payed:", /did you mean "paid"\?/],
  ["name: Partner", "name: Kasera", /built-in gateway/],
])("%j written as %j is refused with its place", async (right, wrong, message) => {
  const refusal = await loadGateway(profileFile(PARTNER.replace(right, wrong))).catch((error) => error);
  expect(refusal.message).toMatch(message);
  expect(refusal.message).toMatch(/partner.yaml:\d+:\d+: /);
});

test("the editor's schema takes every shipped profile, and refuses an unknown key", () => {
  const isValid = new Ajv({ strict: false }).compile(
    JSON.parse(readFileSync(inProject("profile.schema.json"), "utf8")),
  );
  for (const folder of ["gateways", "examples/profiles"].map(inProject)) {
    for (const name of readdirSync(folder))
      expect(isValid(parse(readFileSync(`${folder}/${name}`, "utf8"))), name).toBe(true);
  }
  expect(isValid(parse(PARTNER.replace("ladder", "lader")))).toBe(false);
});

test.each([(token) => JSON.stringify(token).replaceAll("/", "\\/"), encodeURIComponent])(
  "a token that is echoed in escaped form %# is masked",
  async (escaped) => {
    const secret = 'Zsec/ret+"0123456789==';
    const answer = (_, response) => void response.writeHead(401).end(escaped(secret));
    const { sim } = await playing(withBody("{ a: b }", "signature: { algorithm: token, header: X-Token }"), {
      secret,
      answer,
    });
    expect((await payAndDeliver(sim)).attempts[0].response_body).toMatch(/^"?\*\*\*"?$/);
  },
);
