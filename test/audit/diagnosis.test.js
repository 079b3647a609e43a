// Why a genuine event is refused, or does nothing.
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { audit, run } from "../../src/index.ts";
import { auditShop, objected, served } from "../support/auditing.js";
import { handler, hmac } from "../support/servers.js";
import { createTestShop, SECRET } from "../support/test-shop.js";

const now = () => Math.floor(Date.now() / 1000);
const signed = (secret, t, body) => `t=${t},v1=${hmac(secret, `${t}.${body}`)}`;
const timeIn = (headers) => /^t=(\d+)/.exec(headers.get("kasera-signature-v1"))?.[1];
const withKey = (key) => (headers, body) => headers.get("kasera-signature-v1") === signed(key, timeIn(headers), body);

/** The shop, behind another idea of what a signature is. */
const verifying = (isSigned) => (shop) => async (request) => {
  const body = await request.text();
  if (!isSigned(request.headers, body)) return new Response("no", { status: 401 });
  const headers = { "kasera-signature-v1": signed(SECRET, now(), body) };
  return shop.fetch(new Request(request.url, { method: "POST", headers, body }));
};

const onlyWithSlash = (status) => (shop) => (request) =>
  request.url.endsWith("/") ? shop.fetch(new Request(request.url.slice(0, -1), request)) : new Response("", { status });

test.each([
  ["lacks a trailing slash", onlyWithSlash(500)],
  ["an empty key", verifying(withKey(""))],
  ["has a newline at its end", verifying(withKey(`${SECRET}\n`))],
  ["has quotes round it", verifying(withKey(`"${SECRET}"`))],
  ["signs the body alone", verifying((headers, body) => headers.get("kasera-signature-v1") === hmac(SECRET, body))],
  [
    "in the legacy header",
    verifying((headers, body) =>
      withKey(SECRET)(new Headers({ "kasera-signature-v1": headers.get("kasera-signature") }), body),
    ),
  ],
  [
    "clock is about 20m behind",
    verifying((headers, body) => withKey(SECRET)(headers, body) && Math.abs(now() - 1200 - timeIn(headers)) <= 300),
  ],
  ["a stray character, a carriage return", (shop) => shop.fetch, { secret: `${SECRET}\r` }],
])(
  "an experiment finds that it is about %s, and the other checks still find their own fault",
  async (cause, fetchOf, options) => {
    const shop = createTestShop("wrong-amount");
    const result = await auditShop(shop, { only: ["wrong-amount", "duplicate"], ...options }, fetchOf(shop));
    expect(result.checks[0].detail).toContain(cause);
    expect(objected(result)).toEqual({ genuine: "fail", "wrong-amount": "fail" });
  },
);

const page = (status, text, headers) => () =>
  new Response(
    `<!doctype html><title>Oops &amp; more</title><style>p{border:0}</style><h1>${text}</h1><table><tr><td>CSRF_COOKIE LOGIN_URL</table>`,
    { status, headers },
  );

test.each([
  ["a wrong secret", "none", { secret: "whsec_other" }],
  ["an unknown order", "unknown-order", { new_order: undefined }],
  ["a wrong path", "none", {}, page(404, "Not found")],
  ["an exception in the handler: see its log. It says: Oops & more: KeyError", "none", {}, page(500, "KeyError")],
  ["something in front of the handler", "none", {}, page(403, "Forbidden")],
  ["a login", "none", {}, () => Response.redirect("http://localhost/login")],
])(
  "with no experiment working it goes by the status to %s, and passes nothing",
  async (cause, fault, options, fetch) => {
    const { checks, counts } = await auditShop(createTestShop(fault), options, fetch);
    expect(checks[0].detail).toContain(`The likely cause is ${cause}`);
    expect(counts).toMatchObject({ pass: 0, fail: 1, warn: 0 });
  },
);

test("a server that answers 200 everywhere else isn't told to change its slash", async () => {
  const refusing = (request) => new Response("", { status: request.url.endsWith("/webhook") ? 401 : 200 });
  expect((await auditShop(createTestShop(), {}, refusing)).checks[0].detail).toContain("a wrong secret");
});

test("one that throws for a field which another gateway has isn't taken for that gateway's", async () => {
  const throwing = async (request) => new Response("", { status: "event" in (await request.json()) ? 200 : 500 });
  const { checks } = await auditShop(createTestShop(), { probe: undefined }, throwing);
  expect(checks[0].detail).toContain("an exception");
});

test("a compressed page is shown as its text", async () => {
  const zipped = () =>
    new Response(gzipSync("<html><h1>Café closed</h1>"), { status: 500, headers: { "content-encoding": "gzip" } });
  expect((await auditShop(createTestShop(), {}, zipped)).checks[0].findings[0].answer).toBe("500  Café closed");
});

test("a 200 that does nothing names the fields that decide, and doesn't ask for more time", async () => {
  const { detail } = (await auditShop(createTestShop("genuine"), { only: ["genuine"] })).checks[0];
  expect(detail).toMatch(/answered 200 and did nothing.*data\.external_id/);
  expect(detail).not.toMatch(/raise/i);
});

test("a shop in live mode is found to be one, and passes", async () => {
  const shop = createTestShop("none", { isLive: true });
  const result = await auditShop(shop, { strict: true });
  expect([result.ok, result.checks[0].detail]).toEqual([true, expect.stringContaining("It takes live events")]);
});

test.each([
  ["so the path /webhook is wrong", page(200, "Welcome")],
  [
    "Call to undefined function ship()",
    () =>
      new Response(
        "<br /><b>Fatal error</b>:  Uncaught Error: Call to undefined function ship() in <b>/a.php</b> on line <b>7</b>",
      ),
  ],
])("a 200 isn't an acceptance in audit or in run: %s", async (words, fetch) => {
  const url = `${await served(fetch)}/webhook`;
  const results = [
    await audit({ url, secret: SECRET }),
    await run({ scenarios: ["builtin:handler"], targets: { shop: url }, secret: SECRET }),
  ];
  expect(results.map((result) => [result.ok, JSON.stringify(result).includes(words)])).toEqual([
    [false, true],
    [false, true],
  ]);
});

test("long headers are read, and an unasked 100 Continue is named", async () => {
  const detailWith = async (prepare) => {
    const { url } = await handler((_, response) => {
      prepare(response);
      return 200;
    });
    return (await audit({ url, secret: SECRET, only: ["genuine"] })).checks[0].detail;
  };
  expect(await detailWith((response) => response.setHeader("x-debug", "d".repeat(20_000)))).toMatch(/^It answered 200/);
  expect(await detailWith((response) => response.writeContinue())).toContain("100 Continue");
});

const isFresh = (headers) => Math.abs(now() - timeIn(headers)) < 300;
const isRight = withKey(SECRET);

test.each([
  ["ignores forgeries with a 200, and throws", "an exception", (headers, body) => (isRight(headers, body) ? 500 : 200)],
  [
    "ignores stale events with a 200, and throws",
    "an exception",
    (headers, body) => (isRight(headers, body) ? (isFresh(headers) ? 500 : 200) : 401),
  ],
  [
    "has a wrong key, and lets the unsigned by",
    "a wrong secret",
    (headers) => (headers.has("kasera-signature-v1") ? 401 : 200),
  ],
  [
    "verifies, and finds no order",
    "in how it reads the event",
    (headers, body) => (isRight(headers, body) ? 404 : 401),
  ],
])("a handler that %s is told of %s", async (_, cause, statusFor) => {
  const fetch = async (request) => new Response("", { status: statusFor(request.headers, await request.text()) });
  expect((await auditShop(createTestShop(), {}, fetch)).checks[0].detail).toContain(`The likely cause is ${cause}`);
});

test("a demand for a password is a login", async () => {
  const asking = () => new Response("", { status: 401, headers: { "www-authenticate": "Basic" } });
  expect((await auditShop(createTestShop(), {}, asking)).checks[0].detail).toContain("a login");
});
