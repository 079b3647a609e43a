import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { gateway as kasera } from "../../src/gateways/kasera/gateway.ts";
import { startSimulator } from "../../src/simulator.ts";
import { DAY, meters } from "../support/meters.js";
import { paymentApi } from "../support/payment-api.js";
import { deliveryOf, handler, http, LADDER_MINUTES, minutesOf, tempFolder } from "../support/servers.js";

const START = Date.UTC(2030, 0, 1);
const PAST = Date.UTC(2020, 0, 1);
const gateway = { ...kasera, model: { ...kasera.model, kinds: [meters] } };

async function withMeters(answer, settings) {
  const { sim, internals } = await startSimulator({ gateway, start_time: START, ...settings });
  onTestFinished(() => sim.close());
  const shop = await handler(answer);
  await sim.endpoints.add({ name: "shop", url: shop.url });
  const call = async (method, path, body, headers) => (await http(method, sim.url + path, { body, headers })).json;
  /** In the order in which they were made. */
  async function events() {
    const { data } = await sim.deliveries.list({ limit: 1000 });
    const details = await Promise.all(data.reverse().map(({ id }) => sim.deliveries.get(id)));
    return details.map(({ body }) => JSON.parse(body));
  }
  return { sim, internals, shop, events, get: (path) => call("GET", path), post: (...given) => call("POST", ...given) };
}

test("an object's timers fire on the main clock, in order with a payment's expiry", async () => {
  const { sim, post, events } = await withMeters();
  await post("/meters", { id: "a", stops: 2.5 * DAY });
  await sim.payments.create({ expires_in: "36h" });
  expect((await sim.clock.get()).next_due_at).toBe("2030-01-02T00:00:00.000Z");
  expect((await sim.clock.advance("9d")).next_due_at).toBeNull();
  expect((await events()).map(({ type, at }) => [type, at && (at - START) / DAY])).toEqual([
    ["tick", 1],
    ["payment.expired", undefined],
    ["tick", 2],
    ["stop", 2.5],
  ]);
});

test("an object's event is no ping: it is counted, retried and resent", async () => {
  const { sim, post } = await withMeters(500);
  await post("/meters", { id: "a", stops: 1000 });
  await sim.clock.advance("2d");
  const delivery = await deliveryOf(sim);
  expect(delivery).toMatchObject({ event_type: "stop", payment_id: null, max_attempts: 7 });
  expect(minutesOf(delivery)).toEqual(LADDER_MINUTES);
  await sim.deliveries.resend(delivery.id, { new_id: true });
  expect((await sim.deliveries.summary()).counts).toMatchObject({ exhausted: 1, retrying: 1 });
});

test("timers on another clock fire in order when it is advanced, and their events go out on the main one", async () => {
  const { sim, shop, get, post, events } = await withMeters();
  await post("/meters", { id: "slow", clock: "own", starts: PAST, every: 3 * DAY });
  await post("/meters", { id: "quick", clock: "own", every: 2 * DAY, stops: 5 * DAY });
  await post("/meters", { id: "elsewhere", clock: "other", starts: PAST });
  expect([(await sim.clock.advance("30d")).next_due_at, await events()]).toEqual([null, []]);

  expect(await post("/clocks/own", { to: PAST + 7 * DAY })).toEqual({ now: PAST + 7 * DAY });
  expect((await events()).map(({ meter, type, at }) => `${(at - PAST) / DAY} ${meter} ${type}`)).toEqual([
    "2 quick tick",
    "3 slow tick",
    "4 quick tick",
    "5 quick stop",
    "6 slow tick",
  ]);
  await shop.received(5);
  expect((await deliveryOf(sim)).created_at).toBe("2030-01-31T00:00:00.000Z");
  expect(await get("/meters/elsewhere")).toMatchObject({ ticks: 0, now: PAST });
  expect(await post("/clocks/own", { to: PAST })).toEqual({ now: PAST + 7 * DAY });
  expect(await post("/clocks/none", { to: PAST })).toMatchObject({ error: { code: "not_found" } });
});

test("one advance fires more timers than one commit holds", async () => {
  const { get, post } = await withMeters();
  await post("/meters", { id: "a", clock: "own", starts: PAST });
  await post("/clocks/own", { to: PAST + 730 * DAY });
  expect(await get("/meters/a")).toMatchObject({ ticks: 730 });
});

test("objects are listed newest first, by parent and by mode", async () => {
  const { get, post } = await withMeters();
  for (const meter of [{ id: "b" }, { id: "c", parent: "b" }, { id: "a", parent: "b" }]) await post("/meters", meter);
  const ids = async (query) => (await get(`/meters?${query}`)).map(({ id }) => id).join("");
  expect(await Promise.all(["", "parent=b", "parent=a", "mode=live"].map(ids))).toEqual(["acb", "ac", "", ""]);
});

test("a key replays its first answer, and a refused command stores none", async () => {
  const { sim, post } = await withMeters();
  const keyed = (id, key) => post("/meters", { id }, { "Idempotency-Key": key });
  const [first, second] = await Promise.all([keyed("a", "k"), keyed("a", "k")]);
  await sim.clock.advance("2d");
  expect([first.body.ticks, second, await keyed("a", "k")]).toEqual([0, first, first]);
  expect(await keyed("b", "k")).toMatchObject({ error: { code: "idempotency_conflict" } });
  expect(await keyed("a", "free")).toMatchObject({ error: { code: "exists" } });
  expect(await keyed("b", "free")).toMatchObject({ id: "b" });
});

test("objects, clocks and timers outlive a restart", async () => {
  const db = join(tempFolder(), "state.db");
  const before = await withMeters(200, { db });
  await before.post("/meters", { id: "main" });
  await before.post("/meters", { id: "own", clock: "own", starts: PAST });
  await before.sim.endpoints.remove("shop");
  await before.sim.close();

  const { sim, get, post } = await withMeters(200, { db });
  await sim.clock.advance("2d");
  await post("/clocks/own", { to: PAST + 3 * DAY });
  expect([await get("/meters/main"), await get("/meters/own")]).toMatchObject([{ ticks: 2 }, { ticks: 3 }]);
});

test("a new scenario keeps objects with their clocks, timers and keys, and a reset clears all", async () => {
  const { sim, internals, get, post } = await withMeters();
  const create = () => post("/meters", { id: "a", clock: "own", starts: PAST }, { "Idempotency-Key": "meter" });
  const open = () => paymentApi(sim).call("POST", "/transactions", { amount: 5000 }, { "Idempotency-Key": "payment" });
  const first = await create();
  await open();

  internals.startOver(START);
  expect([(await sim.payments.list()).data, (await sim.clock.get()).next_due_at]).toEqual([[], null]);
  expect([await create(), (await open()).status]).toEqual([first, 201]);
  await post("/clocks/own", { to: PAST + DAY });
  expect(await get("/meters/a")).toMatchObject({ ticks: 1 });

  await sim.reset();
  for (const gone of [await get("/meters/a"), await post("/clocks/own", { to: PAST })])
    expect(gone).toMatchObject({ error: { code: "not_found" } });
  await create();
  expect(await get("/meters/a")).toMatchObject({ ticks: 0, now: PAST });
});

test("a due time beyond Node's longest timeout neither spins nor fires early", async () => {
  // Node warns of such a timeout and then runs it at once, which would set the next one.
  const warnings = [];
  const note = ({ name }) => warnings.push(name);
  process.on("warning", note);
  onTestFinished(() => process.off("warning", note));
  const { sim, get, post } = await withMeters(200, { speed: 1 });
  await post("/meters", { id: "a", every: 31 * DAY });
  await sim.clock.advance("1d");
  expect(await get("/meters/a")).toMatchObject({ ticks: 0 });
  expect(warnings).not.toContain("TimeoutOverflowWarning");
  await sim.clock.advance("30d");
  expect(await get("/meters/a")).toMatchObject({ ticks: 1 });
});
