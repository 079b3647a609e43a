import { expect, test } from "vitest";
import { run } from "../../src/index.ts";
import { PRICES } from "../support/billing.js";
import { serve } from "../support/processes.js";
import { handler, simulator, tempFile } from "../support/servers.js";

test("the command line takes a subscription through its life, with no config", async () => {
  const shop = await handler();
  const { cli } = await serve(["--gateway", "stripe", "--speed", "0", "--forward-to", shop.url]);
  const said = async (words) => {
    const { code, stdout, stderr } = await cli(...words.split(" "));
    return code === 0 ? stdout : `${code} ${stderr}`;
  };
  expect(await said("subscriptions renew")).toMatch(/^2 There is no subscription/);
  expect(await said("subscriptions create --external-id user-7 --metadata team=a=b")).toMatch(
    /active, renews on.*\n {2}Example plan, \$20.00 every month/,
  );
  expect(
    JSON.parse(shop.requests.find(({ body }) => body.includes("session.completed")).body).data.object,
  ).toMatchObject({ client_reference_id: "user-7", metadata: { team: "a=b" } });
  await said("clock advance 1y");
  expect((await said("subscriptions show")).match(/\$20.00 +paid/g)).toHaveLength(13);
  expect(await said("subscriptions fail-next")).toContain("that will fail");
  expect(await said("subscriptions renew")).toContain("past_due");
  expect(await said("subscriptions list --status past_due")).toContain("buyer@example.com");
  expect(await said("subscriptions pay")).toContain("active");
  expect(await said("subscriptions change --quantity 3")).toContain("3 × Example plan, $60.00");
  expect(await said("subscriptions change --price price_hooklader")).toMatch(/^2 .*did you mean.*price_hookladder/i);
  expect(await said("subscriptions cancel --at-period-end")).toContain("active, will be canceled on");
  expect(await said("subscriptions resume")).toContain("renews on");
  expect(await said("subscriptions cancel")).toContain("canceled, ended on");
  expect(await said("subscriptions renew")).toMatch(/^2 .*is canceled/);
}, 30_000);

test("a gateway without subscriptions says so, and its months take no draft's hour", async () => {
  const sim = await simulator({ start_time: "2032-01-31T00:00:00Z" });
  await expect(sim.subscriptions.create()).rejects.toMatchObject({ code: "not_simulated" });
  await expect(sim.endpoints.add({ name: "a", api_version: "2025-03-31.basil" })).rejects.toMatchObject({
    status: 422,
  });
  expect((await sim.clock.advance("1 month 2h")).now).toBe("2032-02-29T02:00:00.000Z");
  await expect(sim.clock.advance("11y")).rejects.toThrow("over the limit");
  await expect(sim.clock.advance("1.5y")).rejects.toThrow("not a duration");
});

test.each([
  [{ prices: { a: { amount: 1, interval: "monthly" } } }, /prices.a.interval.*month/],
  [
    { prices: { a: { amount: 1, lookup_key: "k" }, b: { amount: 2, lookup_key: "k" } } },
    /prices.b.lookup_key: is already that of a/,
  ],
  [{ dunning: { retries: ["3"] } }, /dunning.retries.0.*needs a unit/],
  [{ dunning: { retries: [3] } }, /dunning.retries.0.*unit/],
])("the options %j are refused by name", async (gateway_options, message) => {
  await expect(simulator({ gateway: "stripe", gateway_options })).rejects.toThrow(message);
});

test("scenarios play subscriptions, and one's doesn't renew in the next", async () => {
  const first = tempFile(
    "life.yaml",
    `needs: [subscriptions]
endpoints: { shop: }
steps:
  - subscribe: { as: jo, price: team }
  - fail_renewal: { subscription: jo, times: 1 }
  - renew: jo
  - expect_subscription: { subscription: jo, status: past_due }
  - advance: 370d
  - expect_subscription: { subscription: jo, status: active, paid_invoices: 14 }
  - change_subscription: { subscription: jo, price: firm }
  - cancel_subscription: { subscription: jo, at: period_end }
  - resume_subscription: jo
  - { pay_subscription: jo, refused: not_allowed }
  - expect: { event: invoice.paid, count: 14, status: delivered }
  - expect_subscription: { subscription: jo, price: price_team }
`,
  );
  const second = { endpoints: { shop: null }, steps: [{ advance: "3y" }, { expect: { count: 0 } }] };
  const { scenarios } = await run({
    scenarios: [first, second],
    gateway: "stripe",
    gateway_options: { prices: PRICES },
  });
  expect(scenarios.map(({ checks }) => checks.map(({ verdict, message }) => message ?? verdict))).toEqual([
    ["pass", "pass", "pass", "pass", "price: expected price_team, actual price_firm"],
    ["pass"],
  ]);
  await expect(run({ scenarios: [{ steps: [{ renew: "ann" }] }], gateway: "stripe" })).rejects.toThrow(
    'no subscription is named "ann"',
  );
});
