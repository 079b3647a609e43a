import { expect, test } from "vitest";
import { PRICES, SECRET, submit } from "../support/billing.js";
import { inProject, start } from "../support/processes.js";
import { http, simulator } from "../support/servers.js";

test("better-auth's Stripe plugin signs up, upgrades, schedules, cancels and restores", async () => {
  const sim = await simulator({ gateway: "stripe", gateway_options: { prices: PRICES } });
  const env = { STRIPE_URL: sim.url, STRIPE_SECRET_KEY: "sk_test_any", STRIPE_WEBHOOK_SECRET: SECRET };
  const [, origin] = await start([inProject("test/apps/better-auth/server.js")], { env }).printed(
    /Listening on (\S+)\n/,
  );
  await sim.endpoints.add({ name: "app", url: `${origin}/api/auth/stripe/webhook`, secret: SECRET });
  const headers = { Origin: origin, "Content-Type": "application/json" };
  async function call(method, path, body) {
    const answer = await http(method, `${origin}/api/auth${path}`, { body, headers });
    headers.Cookie ??= answer.headers["set-cookie"]?.[0].split(";")[0];
    expect(answer.status, answer.text).toBeLessThan(400);
    return answer.json;
  }
  async function held() {
    await sim.clock.advance("0s");
    return call("GET", "/subscription/list");
  }
  const upgrade = (more) =>
    call("POST", "/subscription/upgrade", { successUrl: "/in", returnUrl: "/account", ...more });

  await call("POST", "/sign-up/email", { email: "jo@example.com", name: "Jo", password: "long enough" });
  const paid = await submit((await upgrade({ plan: "team" })).url, {});
  expect((await http("GET", paid.headers.location, { headers })).headers.location).toBe(`${origin}/in`);
  const [{ stripeSubscriptionId: subscription, ...first }] = await held();
  expect(first).toMatchObject({ plan: "team", status: "active" });

  const confirmed = await submit((await upgrade({ plan: "firm", seats: 3 })).url, { action: "confirm", subscription });
  expect([confirmed.headers.location, await held()]).toMatchObject([`${origin}/account`, [{ plan: "firm", seats: 3 }]]);

  await upgrade({ plan: "team", scheduleAtPeriodEnd: true });
  await call("POST", "/subscription/restore", {});
  await sim.subscriptions.renew(subscription);
  expect(await held()).toMatchObject([{ plan: "firm", stripeScheduleId: null }]);
  await upgrade({ plan: "team", scheduleAtPeriodEnd: true });
  expect(await held()).toMatchObject([{ plan: "firm", stripeScheduleId: expect.stringMatching(/^sub_sched_/) }]);
  // In days, since a month after 30 April is short of a period that ends on the 31st.
  await sim.clock.advance("63d");
  expect(await held()).toMatchObject([{ plan: "team", seats: 1, stripeScheduleId: null }]);

  const cancel = async () =>
    submit((await call("POST", "/subscription/cancel", { returnUrl: "/" })).url, { action: "cancel", subscription });
  await cancel();
  const [leaving] = await held();
  expect(leaving).toMatchObject({ status: "active", cancelAt: leaving.periodEnd, cancelAtPeriodEnd: false });
  await call("POST", "/subscription/restore", {});
  await sim.subscriptions.renew(subscription);
  expect(await held()).toMatchObject([{ status: "active", cancelAt: null }]);
  await cancel();
  await sim.clock.advance("31d");
  expect(await held()).toEqual([]);
  expect((await sim.deliveries.summary()).success_rate).toBe(1);
}, 30_000);
