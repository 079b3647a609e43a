// `audit` and `run`, against an application that is running already.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { audit, run, sign } from "../../src/index.ts";
import { startTestShop } from "../support/applications.js";
import { exampleShop } from "../support/payment-api.js";
import { cli } from "../support/processes.js";
import { handler, http, simulator, tempFile, tempFolder } from "../support/servers.js";
import { SECRET } from "../support/test-shop.js";

const hooks = (counts) => ({
  new_order: "POST /orders",
  probe: `GET /${counts}?external_id=\${HOOKLADDER_EXTERNAL_ID}`,
  settle: "0s",
});

test("with a running simulator, their traffic shows in its log, and its endpoints and clock stay as they were", async () => {
  const [sim, bystander] = [await simulator(), await handler()];
  for (const name of ["shop", "b", "c", "d", "e"]) await sim.endpoints.add({ name, url: bystander.url });
  const state = async () => [await sim.endpoints.list(), await sim.clock.get()];
  const before = await state();
  const url = `${await exampleShop(sim.url, "s3cret")}/webhook`;
  const common = { server: sim.url, secret: "s3cret", ...hooks("shipments") };

  expect(await audit({ url, only: ["genuine", "duplicate", "unsigned"], ...common })).toMatchObject({
    ok: true,
    counts: { pass: 3 },
  });
  expect((await run({ scenarios: ["builtin:handler"], targets: { shop: url }, strict: true, ...common })).ok).toBe(
    true,
  );
  expect(await state()).toEqual(before);

  const { data } = await sim.deliveries.list({ limit: 1000 });
  const attempts = (await Promise.all(data.map(({ id }) => sim.deliveries.get(id)))).flatMap(
    (delivery) => delivery.attempts,
  );
  expect([
    attempts.some(({ status_code }) => status_code === 401),
    attempts.some(({ fault }) => fault === "lost_ack"),
  ]).toEqual([true, true]);
  await sim.clock.advance("3d");
  expect(bystander.requests).toEqual([]);
  await expect.poll(async () => (await http("POST", url.replace("webhook", "orders"))).status).toBe(303);
});

test("builtin:all plays to its end with a target and --new-order", async () => {
  const { url } = await startTestShop();
  const { scenarios, unchecked } = await run({
    scenarios: ["builtin:all"],
    targets: { shop: `${url}/webhook` },
    secret: SECRET,
    ...hooks("effects"),
  });
  expect([scenarios.map(({ verdict }) => verdict), unchecked]).toEqual([Array(17).fill("pass"), []]);
});

test("run notices a handler that has died, and stops there", async () => {
  const shop = await handler(({ body }) => (body.includes("payment.failed") ? void shop.close() : 200));
  const dying = {
    endpoints: { shop: {} },
    steps: [{ pay: { outcome: "failed" } }, { expect: { status: "delivered" } }],
  };
  const { scenarios, unchecked } = await run({ scenarios: [dying, dying], targets: { shop: shop.url }, secret: "s" });
  expect([scenarios[0].checks[0].message, unchecked[0]]).toEqual([
    expect.stringContaining("stopped listening"),
    "1 more scenario didn't run.",
  ]);
});

test("orders whose hook can't run beside itself are made in turn", async () => {
  const { url } = await handler();
  let [made, running] = [0, 0];
  async function new_order() {
    const isAlone = running++ === 0;
    await http("GET", url).finally(() => running--);
    return isAlone ? { external_id: `order-${made++}`, amount: 1 } : "locked";
  }
  const scenario = { endpoints: { shop: { url } }, steps: [{ pay: { count: 6 } }, { expect: { count: 6 } }] };
  expect((await run({ scenarios: [scenario], new_order })).ok).toBe(true);
});

test("a service that exec starts under run outlives it, and can still print", async () => {
  const cwd = tempFolder();
  const file = tempFile(
    "case.yaml",
    "steps:\n  - exec: (until test -f go; do sleep 0.1; done; echo still here && touch printed; sleep 600) & echo $$ > pid\n",
  );
  await cli(["run", file, "--allow-exec"], { cwd });
  const group = Number(readFileSync(join(cwd, "pid"), "utf8"));
  onTestFinished(() => process.kill(-group));
  writeFileSync(join(cwd, "go"), "");
  await expect.poll(() => existsSync(join(cwd, "printed")), { timeout: 30_000 }).toBe(true);
});

test("steps that need a process of ours are refused before anything is sent", async () => {
  await expect(run({ scenarios: [{ steps: ["pay", "kill"] }] })).rejects.toThrow(/scenario:3:.*app.start/);
});

test("sign gives what the gateway would send", async () => {
  const request = await sign({
    secret: "whsec_testsecret",
    body: { id: "evt_1", type: "payment.paid" },
    at: new Date(1757400000_000),
  });
  expect(request.headers).toMatchObject({
    "Kasera-Event-Id": "evt_1",
    "Kasera-Signature-V1": "t=1757400000,v1=5f9ae86b39e7d930ed2df6402275182ba092aa4385fea1dd29453b59f4f5e81a",
  });
  await expect(sign({ gateway: "standard", secret: "not base64!", body: "{}" })).rejects.toThrow("must be base64");
});
