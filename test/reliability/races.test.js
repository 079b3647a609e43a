import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { deliveryOf, HANG, signers, simulator, tempFolder, withShop } from "../support/servers.js";

describe.each([
  ["an attempt", false],
  ["an advance", true],
])("during %s", (_, isAdvancing) => {
  /** Stops with one request unanswered: the first rung's, or the second's in the middle of an advance. */
  async function inFlight(options) {
    const parts = await withShop(HANG, options);
    const { sim, shop } = parts;
    await sim.pay();
    let request = await shop.received(1);
    const move = isAdvancing
      ? sim.clock.advance("34h").then(
          () => "moved",
          ({ code }) => code,
        )
      : undefined;
    if (isAdvancing) {
      request.reply(500);
      request = await shop.received(2);
    }
    shop.answer = 500;
    const finish = async (status) => {
      request.reply(status);
      await (move ?? sim.clock.advance("34h"));
      return deliveryOf(sim);
    };
    return { ...parts, request, move, finish, rungs: shop.requests.length };
  }

  test.each([
    ["disable", 500, "held"],
    ["disable", 200, "delivered"],
    ["remove", 500, "failed"],
    ["remove", 200, "delivered"],
  ])("%s, then %d, is recorded as %s and nothing more is sent", async (action, answer, status) => {
    const { sim, shop, finish, rungs } = await inFlight();
    await sim.endpoints[action]("shop");
    const delivery = await finish(answer);
    expect([delivery.status, delivery.attempt_count, delivery.attempts.length, shop.requests.length]).toEqual([
      status,
      rungs,
      rungs,
      rungs,
    ]);
  });

  test("disable and enable don't send the attempt twice", async () => {
    const { sim, shop, finish } = await inFlight();
    await sim.endpoints.disable("shop");
    await sim.endpoints.enable("shop");
    expect((await finish(500)).attempts.map(({ rung }) => rung)).toEqual([1, 2, 3, 4, 5, 6, 7]);
    expect(shop.requests).toHaveLength(7);
  });

  test("rotate signs the next attempt with both secrets", async () => {
    const { sim, shop, endpoint, finish, rungs } = await inFlight();
    const { secret } = await sim.endpoints.rotate("shop");
    await finish(500);
    const signedBy = (index) => signers(shop.requests[index], [secret, endpoint.secret]);
    expect([rungs - 1, rungs, 6].map(signedBy)).toEqual([[endpoint.secret], [secret, endpoint.secret], [secret]]);
  });

  test("reset discards the attempt, whose late answer touches nothing", async () => {
    const { sim, request, move } = await inFlight();
    await sim.reset();
    expect(await move).toBe(isAdvancing ? "reset" : undefined);
    await sim.pay();
    request.reply(200);
    await sim.clock.advance("0s");
    expect((await sim.deliveries.list()).data).toMatchObject([{ status: "retrying", attempt_count: 1 }]);
  });

  test("close leaves the attempt due on the same rung", async () => {
    const db = join(tempFolder(), "state.db");
    const { sim, move } = await inFlight({ db });
    await sim.close();
    expect(await move).toBe(isAdvancing ? "closed" : undefined);
    const again = await simulator({ db });
    await again.clock.drain();
    expect((await deliveryOf(again)).attempts.map(({ rung }) => rung)).toEqual([1, 2, 3, 4, 5, 6, 7]);
  });
});

test("resends during a backlog neither lose nor repeat a rung", async () => {
  const { sim, shop } = await withShop(500, { ladder: ["1m"] });
  await sim.payBatch({ count: 500 });
  const [{ count }] = await Promise.all([sim.deliveries.resendAll({ endpoint_id: "shop" }), sim.clock.drain()]);
  await sim.clock.drain();
  expect([count, (await sim.deliveries.summary()).counts.exhausted, shop.requests.length]).toEqual([500, 500, 1500]);
});

test("a delivery that is due before one already taken is still sent", async () => {
  // At this speed a card's settlement, a day later, is due before its own batch has been committed.
  const { sim, shop } = await withShop(200, { gateway: "midtrans", speed: 1_000_000 });
  const thrice = (call) => Promise.all([call(), call(), call()]);
  await thrice(() => sim.health());
  await thrice(() => sim.payBatch({ count: 200, method: "credit_card" }));
  await sim.clock.drain();
  const sent = (status) => shop.requests.filter(({ body }) => JSON.parse(body).transaction_status === status).length;
  expect([sent("capture"), sent("settlement")]).toEqual([600, 600]);
});
