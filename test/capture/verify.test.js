import { createHmac } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { gatewayNames, loadGateway } from "../../src/gateways/list.ts";
import { parseCapture } from "../../src/harness/capture/read.ts";
import { sign, verify } from "../../src/index.ts";
import { SAVED_AS } from "../support/captures.js";
import { inProject } from "../support/processes.js";
import { gatewayWithShop } from "../support/servers.js";

const SECRET = `whsec_${"0123abcd".repeat(4)}`;
const ORDERS = ['Déwi\'s "kopi" \\ a/b <&> $5 🌺', "order/1"];
const inBody = (change) => (given) => ({ ...given, body: change(given.body) });
const inSecret = (change) => (given) => ({ ...given, secret: change(given.secret) });
const escaped = (pattern) =>
  inBody((body) => body.replace(pattern, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`));

const ACCIDENTS = {
  body_whitespace: [
    inBody((body) => `${body}\n`),
    inBody((body) => `${body}\r\n`),
    inBody((body) => ` ${body}`),
    inBody((body) => body.replaceAll("\n", "\r\n")),
  ],
  body_reserialised: [
    ...[0, 2, 4].map((indent) => inBody((body) => JSON.stringify(JSON.parse(body), null, indent))),
    inBody((body) => body.replaceAll("/", "\\/")),
    escaped(/[^\0-\x7f]/g),
    escaped(/[&<>]/g),
    inBody((body) => body.normalize("NFD")),
  ],
  secret_whitespace: [
    inSecret((secret) => `${secret}\n`),
    inSecret((secret) => ` ${secret}`),
    inSecret((secret) => `"${secret}"`),
    inSecret((secret) => `${secret}\r`),
  ],
  secret_prefix: [inSecret((secret) => `whsec_${secret}`), inSecret((secret) => secret.slice(6))],
  stale: [(given) => ({ ...given, at: new Date(Date.now() + 3_600_000) })],
  no_match: [inSecret((secret) => secret.replace("0", "9"))],
};

test.each(gatewayNames())("each accident to a delivery of %s is named, however it was saved", async (name) => {
  const { sim, arrived } = await gatewayWithShop(name, SECRET);
  for (const external_id of ORDERS) await sim.pay({ external_id });
  const { coversRawBody, formula, signsTimestamp, key } = (await loadGateway(name)).signer.traits;
  const signedOf = ({ body }) => (coversRawBody ? body : formula && JSON.stringify(JSON.parse(body)));
  const deliveries = (await arrived()).map(({ headers: { "content-length": _, ...headers }, body }) => ({
    headers,
    body,
    secret: SECRET,
  }));
  const accidents = [
    [null, (given) => given],
    ...Object.entries(ACCIDENTS).flatMap(([cause, all]) => all.map((apply) => [cause, apply])),
  ];
  const named = new Set();
  const property = fc.asyncProperty(
    fc.constantFrom(...deliveries),
    fc.constantFrom(...accidents),
    fc.constantFrom(...Object.keys(SAVED_AS)),
    async (delivery, [cause, apply], form) => {
      const { secret, at, ...request } = apply(delivery);
      const isHarmless =
        (cause?.startsWith("body") && signedOf(request) === signedOf(delivery)) ||
        (cause === "stale" && !signsTimestamp) ||
        (key === "base64" && secret === SECRET.slice(6));
      const result = await verify({ capture: SAVED_AS[form](request), secret, at });
      expect(result).toMatchObject({
        gateway: name,
        cause: isHarmless ? null : cause,
        ok: isHarmless || cause === null,
      });
      expect(JSON.stringify(result)).not.toContain(SECRET.slice(6));
      named.add(result.cause);
    },
  );
  await fc.assert(property, { seed: 15, numRuns: 400 });
  expect(named.size).toBeGreaterThanOrEqual(coversRawBody ? 6 : 4);
});

test.each([
  ["PHP", '{"url":"a\\/b","name":"D\\u00e9wi","2":1.50,"1":[]}'],
  ["Python", '{"url": "a/b", "name": "D\\u00e9wi", "2": 1.50, "1": []}'],
  ["Go", '{"url":"a/b \\u0026 c","name":"Déwi","2":1.50,"1":[]}\n'],
])("a body that a sender in %s signed is found from the plain one", async (_, body) => {
  const { headers } = await sign({ secret: SECRET, body });
  const plain = body
    .trim()
    .replace(/"[^"]*"/g, (text) => JSON.stringify(JSON.parse(text)))
    .replace(/([,:]) /g, "$1");
  expect((await verify({ headers, body: plain, secret: SECRET })).cause).toBe("body_reserialised");
});

test.each([
  ["hex", Buffer.from(SECRET.slice(6), "hex")],
  ["base64", Buffer.from(SECRET.slice(6), "base64")],
])("a key that was decoded from %s is named", async (encoding, key) => {
  const headers = { "x-signature": createHmac("sha256", key).update("{}").digest("hex") };
  expect(await verify({ headers, body: "{}", secret: ["other", SECRET] })).toMatchObject({
    cause: "key_encoding",
    detail: expect.stringContaining(`secret number 2 decoded from ${encoding}`),
  });
});

test("Svix's header names alone are enough", async () => {
  const headers = {
    "svix-id": "msg_loFOjxBNrRLzqYUf",
    "svix-timestamp": "1731705121",
    "svix-signature": "v1,rAvfW3dJ/X/qxhsaXPOyyCGmRKsaKWcsNccKXlIktD0=",
  };
  const body = '{"event_type":"ping","data":{"success":true}}';
  expect(await verify({ headers, body, secret: "whsec_plJ3nmyCDGBKInavdOK15jsl" })).toMatchObject({
    ok: true,
    gateway: "standard",
  });
});

test.each(["doku", "duitku", "paystack", "razorpay", "square", "tripay"])(
  "what the profile %s signs verifies",
  async (name) => {
    const gateway = inProject(`examples/profiles/${name}.yaml`);
    const { sim, shop } = await gatewayWithShop(gateway, SECRET);
    await sim.pay({ external_id: "o 1" });
    const capture = SAVED_AS["raw with LF and no length"](await shop.received(1));
    expect([
      (await verify({ gateway, capture, secret: SECRET })).ok,
      (await verify({ gateway, capture, secret: "other" })).ok,
    ]).toEqual([true, false]);
  },
);

describe("the readers", () => {
  const request = { headers: { "X-Signature": "ab" }, body: JSON.stringify({ text: ORDERS[0] }, null, 2) };
  const samples = Object.values(SAVED_AS).map((save) => Buffer.from(save(request)));

  test("give either a capture or a refusal, whatever is done to a file", () => {
    const scraps = fc.oneof(
      fc.constantFrom(
        "'",
        '"',
        "\\",
        "$'",
        "\r\n",
        "\n\n",
        "-5\r\n",
        "null",
        "[",
        " -H ",
        "Content-Length: -1\r\n",
        "__proto__: x\r\n",
      ),
      fc.string({ unit: "binary", maxLength: 4 }),
    );
    const edits = fc.array(fc.tuple(fc.nat(400), fc.nat(30), scraps), { minLength: 1, maxLength: 4 });
    const outcomes = new Set();
    const property = fc.property(fc.constantFrom(...samples), edits, (sample, all) => {
      const bytes = all.reduce(
        (now, [at, cut, scrap]) =>
          Buffer.concat([
            now.subarray(0, at % (now.length + 1)),
            Buffer.from(scrap),
            now.subarray((at % (now.length + 1)) + cut),
          ]),
        sample,
      );
      try {
        outcomes.add(Buffer.isBuffer(parseCapture(bytes, "it").body));
      } catch (error) {
        outcomes.add(error.code ?? error);
      }
    });
    fc.assert(property, { seed: 15, numRuns: 20_000 });
    expect(outcomes).toEqual(new Set([true, "invalid_capture"]));
  });

  test.each([
    ["a chunk of negative size", "POST / HTTP/1.1\nTransfer-Encoding: chunked\n\n1\na\n-5\nabc", "negative size"],
    ["a million quotes", `curl ${"'\"".repeat(1e6)}'`, "more than 20000"],
    ["a quote that is left open", "curl -d '{", "isn't closed"],
    ["a body from a file", "curl localhost -d @/etc/hostname", "--data-raw"],
    ["Windows' quoting", 'curl ^"http://localhost/^" ^\n -H ^"a: b^"', "cURL (bash)"],
    ["a body alone", '{"id": 1}', "body alone"],
  ])("refuse %s", (_, text, cause) => {
    expect(() => parseCapture(Buffer.from(text), "it")).toThrow(cause);
  });
});
