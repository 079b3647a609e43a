import { expect, onTestFinished, test } from "vitest";
import { gateway } from "../../src/gateways/kasera/gateway.ts";
import { gatewayNames, loadGateway } from "../../src/gateways/list.ts";
import { checksFor } from "../../src/harness/audit/checks/all.ts";
import { audit } from "../../src/index.ts";
import { createReceiver } from "../../src/receiver/receiver.ts";
import { BUGS } from "../apps/designs/bugs.js";
import { BUGS as GATEWAY_BUGS, NAMED_BY } from "../apps/gateways/bugs.js";
import { FLAGGED_BY } from "../apps/life/flagged.js";
import { auditShop, objected, served, unpassedWhereFair as unpassed } from "../support/auditing.js";
import { exampleShop, paymentApi } from "../support/payment-api.js";
import { closedPortUrl, http } from "../support/servers.js";
import { createTestShop, SECRET } from "../support/test-shop.js";

const CHECKS = checksFor(gateway);

const VARIANTS = [
  ...[
    "genuine",
    "raw-body",
    "rotation",
    "clock-skew",
    "extra-fields",
    "ping",
    "unknown-event",
    "unknown-order",
    "unsigned",
    "wrong-secret",
    "tampered",
  ].map((id) => [id, id, "fail"]),
  ...["legacy-downgrade", "stale", "future", "wrong-amount", "not-paid", "event-order", "dependency-down"].map((id) => [
    id,
    id,
    "fail",
  ]),
  ["rotation-last", "rotation", "fail"],
  ["legacy-fallback", "legacy-downgrade", "fail"],
  ["header-id", "duplicate", "fail"],
  ["refuses-duplicates", "duplicate", "fail"],
  ["revokes", "event-order", "fail"],
  ["takes-retry-for-duplicate", "dependency-down", "fail"],
  ["malformed-header", "malformed-header", "warn"],
  ["broken-payload", "broken-payload", "warn"],
];

test.each(VARIANTS)("the fault %s shows as %s alone", async (fault, id, verdict) => {
  const result = await auditShop(createTestShop(fault));
  expect(objected(result)).toEqual({ [id]: verdict });
  expect(result.ok).toBe(verdict === "warn");
});

test("a handler that takes every type for a payment fails not-paid and unknown-event", async () => {
  expect(objected(await auditShop(createTestShop("ignores-type")))).toEqual({
    "not-paid": "fail",
    "unknown-event": "fail",
  });
});

test("a race shows as concurrent-duplicate alone", async () => {
  // A real round trip between its look-up and its insert, as to a database.
  const database = await served(() => new Response());
  const shop = createTestShop("concurrent-duplicate", { beforeWork: () => http("GET", database) });
  expect(objected(await auditShop(shop))).toEqual({ "concurrent-duplicate": "fail" });
});

test("a guard that remembers signatures doesn't pass for one that remembers events", async () => {
  const { checks } = await auditShop(createTestShop("signature-guard"), {
    only: ["duplicate", "concurrent-duplicate"],
  });
  expect(checks).toMatchObject([
    { verdict: "fail" },
    { verdict: "fail", fix: expect.stringMatching(/^Fix duplicate first/) },
  ]);
});

test.each([
  ["none", {}],
  ["wrong-amount", { "wrong-amount": "fail" }],
])("a serial queue with the fault %s is counted only once it has drained", async (fault, findings) => {
  const [shop, queue] = [createTestShop(fault), []];
  const enqueue = async (request) => {
    queue.push(new Request(request.url, { method: "POST", headers: request.headers, body: await request.text() }));
    return new Response();
  };
  // The worker does one job at every third look of the probe.
  let looks = 0;
  const probe = async (order) => {
    if (++looks % 3 === 0 && queue.length > 0) await shop.fetch(queue.shift());
    return shop.probe(order);
  };
  expect(
    objected(await auditShop(shop, { only: ["rotation", "wrong-amount"], probe, effect_timeout: "30s" }, enqueue)),
  ).toEqual(findings);
});

test("a rate limiter's 429 passes nothing and fails nothing", async () => {
  const shop = createTestShop("stale");
  let requests = 0;
  const limited = (request) => (++requests > 2 ? new Response("", { status: 429 }) : shop.fetch(request));
  expect(unpassed(await auditShop(shop, { only: ["stale", "rotation", "wrong-amount"] }, limited))).toEqual({
    stale: "skip",
    rotation: "skip",
    "wrong-amount": "skip",
  });
});

test("an answer that misses the deadline fails answer-time", async () => {
  const shop = createTestShop();
  let requests = 0;
  const hangsAtThird = (request) => (++requests === 3 ? new Promise(() => {}) : shop.fetch(request));
  expect(objected(await auditShop(shop, { only: ["answer-time"], deadline: "2s" }, hangsAtThird))).toEqual({
    "answer-time": "fail",
  });
});

test("an answer that takes over a fifth of the deadline is a warning", async () => {
  const findingsAfter = async (durationMs) => {
    const context = { transport: { deadlineMs: 10_000 } };
    const run = { context, session: { context }, violations: [], mustAccept: async () => ({ answer: { durationMs } }) };
    await CHECKS.find(({ id }) => id === "answer-time").run(run);
    return run.violations.map(({ verdict, what }) => `${verdict}: ${what}`);
  };
  expect([await findingsAfter(2000), await findingsAfter(3000)]).toEqual([[], ["warn: took 3s of the 10s allowed"]]);
});

test.each(gatewayNames())("under %s, every check has a variant", async (name) => {
  const own = Object.entries(GATEWAY_BUGS)
    .filter(([design]) => design.startsWith(name))
    .flatMap(([, bugs]) => Object.keys(bugs).map((bug) => NAMED_BY[bug]));
  const common = [
    ...VARIANTS.map(([, id]) => id),
    ...Object.values(BUGS).flatMap(Object.values),
    ...Object.values(FLAGGED_BY).flatMap(Object.keys),
    "answer-time",
  ];
  // Their variants are in real-habits.test.js and isolated/layers.test.js.
  own.push("settled-invoice", "nothing-lost", "cut-database", "service-down");
  const loaded = await loadGateway(name);
  const lacking = [loaded, ...(loaded.testing.alternatives?.() ?? [])].flatMap((each) =>
    checksFor(each).filter(({ id, notApplicable }) => {
      // Cases of a gateway's own need a bug in a handler of that gateway.
      const hasOwnCases = each.testing.checks?.some((check) => check.id === id && check.cases?.length > 0);
      return !notApplicable && !own.includes(id) && (hasOwnCases || !common.includes(id));
    }),
  );
  expect(lacking.map(({ id }) => id)).toEqual([]);
});

test.each([400, 401, 403])("a correct handler that rejects with %d passes every check", async (rejection) => {
  expect(unpassed(await auditShop(createTestShop("none", { rejection }), { strict: true }))).toEqual({});
});

test("so does one that works in the background", async () => {
  const shop = createTestShop();
  const asked = new Set();
  const doneAtSecondLook = (order) => {
    const count = asked.has(order.external_id) ? shop.probe(order) : 0;
    asked.add(order.external_id);
    return count;
  };
  expect(unpassed(await auditShop(shop, { probe: doneAtSecondLook }))).toEqual({});
});

test("so does one that first asks the provider, and finds that it agrees with the event", async () => {
  const shop = createTestShop("none", {
    async confirm({ data }) {
      const { status, amount } = await paymentApi(shop).get(`/transactions/${data.payment_request_id}`);
      return status === "succeeded" && amount === data.amount;
    },
  });
  const new_order = (url) => Object.assign(shop, { url }).newOrder();
  expect(unpassed(await auditShop(shop, { new_order }))).toEqual({});
});

test("the reference receiver and the example shop get no finding", async () => {
  const receiver = createReceiver({ secret: () => SECRET });
  onTestFinished(() => receiver.close());
  const port = Number(new URL(await closedPortUrl()).port);
  const applications = [
    [await served(receiver.fetch), "effects"],
    [await exampleShop(`http://127.0.0.1:${port}`, SECRET), "shipments"],
  ];
  for (const [url, counts] of applications) {
    const result = await audit({
      url: `${url}/webhook`,
      secret: SECRET,
      port,
      settle: "0s",
      new_order: async () => (await http("POST", `${url}/orders`)).text,
      probe: async ({ external_id }) => (await http("GET", `${url}/${counts}?external_id=${external_id}`)).text,
    });
    expect(unpassed(result)).toEqual({ "dependency-down": "skip" });
  }
});

test("a 2xx to a forgery is a warning when the probe shows that it was ignored, and else a failure", async () => {
  const shop = createTestShop("none", { rejection: 200 });
  expect((await auditShop(shop, { only: ["tampered"] })).checks).toMatchObject([
    { verdict: "warn", consequence: expect.stringMatching(/^With a wrong secret, real events/) },
  ]);
  expect(objected(await auditShop(shop, { only: ["tampered"], probe: undefined }))).toEqual({ tampered: "fail" });
  expect(objected(await auditShop(createTestShop("rotation", { rejection: 200 }), { only: ["rotation"] }))).toEqual({
    rotation: "fail",
  });
});

test("a handler that needs both headers can't pass stale for lack of one", async () => {
  const shop = createTestShop("stale");
  const needsBoth = (request) =>
    request.headers.has("kasera-signature") ? shop.fetch(request) : new Response("", { status: 401 });
  expect(objected(await auditShop(shop, {}, needsBoth))).toEqual({ stale: "fail" });
});

test("what can't be seen is skipped, with how to turn it on", async () => {
  const hidden = ["duplicate", "concurrent-duplicate", "wrong-amount", "not-paid", "event-order", "dependency-down"];
  const blind = await auditShop(createTestShop("no-guard"), { probe: undefined, new_order: undefined });
  expect(Object.entries(unpassed(blind))).toEqual(hidden.map((id) => [id, "skip"]));
  for (const { verdict, detail } of blind.checks) if (verdict === "skip") expect(detail).toContain("--probe");

  const stranger = await auditShop(createTestShop("no-guard"), { new_order: undefined });
  expect([objected(stranger), unpassed(stranger)]).toMatchObject([
    {},
    Object.fromEntries(["genuine", ...hidden].map((id) => [id, "skip"])),
  ]);
  expect(stranger.checks[0].detail).toContain("--new-order");
});

test("a probe that counts every order stops the audit", async () => {
  let reads = 0;
  await expect(auditShop(createTestShop(), { probe: () => Math.min(reads++, 1) })).rejects.toMatchObject({
    code: "probe_useless",
  });
});

test("a break that breaks nothing passes nothing", async () => {
  const { checks } = await auditShop(createTestShop(), { only: ["dependency-down"], break: () => {} });
  expect(checks).toMatchObject([{ verdict: "skip", detail: expect.stringContaining("broke nothing") }]);
});

test("what wasn't tried is listed, and doesn't fail a strict audit", async () => {
  const { ok, not_tried } = await auditShop(createTestShop(), { strict: true });
  expect([ok, Object.fromEntries(not_tried.map(({ id, needs }) => [id, needs]))]).toEqual([
    true,
    {
      "the books in parallel-orders": "invariant",
      "the order's status in event-order": "state",
      "duplicate-after-restart": "start",
      "crash-after-ack": "start",
      "crash-mid-request": "start",
      "no-secret": "start",
    },
  ]);
});

test("a handler that stops answering is one finding", async () => {
  const shop = createTestShop();
  let isStuck = false;
  function sticksWhenUnsigned(request) {
    isStuck ||= !request.headers.has("kasera-signature-v1");
    return isStuck ? new Promise(() => {}) : shop.fetch(request);
  }
  const result = await auditShop(shop, { deadline: "3s", skip: ["answer-time"] }, sticksWhenUnsigned);
  expect(objected(result)).toEqual({ unsigned: "fail" });
});
