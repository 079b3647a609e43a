import { join } from "node:path";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { connect } from "../../src/index.ts";
import { MAIN, serve, startListening } from "../support/processes.js";
import { deliveryOf, HANG, handler, tempFolder } from "../support/servers.js";
import { RULES } from "./gateway-rules.js";

const GATEWAYS = Object.keys(RULES);
/** For each gateway. */
const KILLS = Math.ceil(Number(process.env.KILLS ?? 10) / GATEWAYS.length);
const ENDPOINTS = ["a", "b", "c", "d", "e"];

test.each(GATEWAYS)(
  `${KILLS} SIGKILLs of %s under load lose no accepted payment`,
  { timeout: 60_000 + KILLS * 10_000 },
  async (gateway) => {
    const db = join(tempFolder(), "state.db");
    const [accepted, arrived] = [[], new Set()];
    const receiver = await handler(({ url, body }) => arrived.add(`${url.at(-1)} ${/order-\d+-/.exec(body)}`) && 200);
    const moments = fc.sample(fc.noBias(fc.integer({ min: 1, max: 800 })), { numRuns: KILLS, seed: 7733 });
    let orders = 0;

    for (const [kill, afterRequests] of moments.entries()) {
      const server = await serve(["--db", db, "--gateway", gateway, "--quiet"]);
      const sim = connect(server.url);
      for (const name of kill === 0 ? ENDPOINTS : [])
        await sim.endpoints.add({ name, url: `${receiver.url}/${name}`, events: [RULES[gateway].paid] });
      const payUntilKilled = async () => {
        for (;;) {
          const external_id = `order-${orders++}-`;
          await sim.pay({ external_id, method: RULES[gateway].method });
          accepted.push(external_id);
        }
      };
      const load = Promise.allSettled(Array.from({ length: 8 }, payUntilKilled));
      receiver.requests.length = 0;
      await receiver.received(afterRequests);
      await server.stop("SIGKILL");
      expect((await load).map(({ reason }) => reason.code)).toEqual(Array(8).fill("unreachable"));
    }

    const last = await serve(["--db", db, "--quiet"]);
    await connect(last.url).clock.drain();
    const { counts } = await connect(last.url).deliveries.summary();
    await last.stop();
    expect(accepted.length).toBeGreaterThan(0);
    expect(
      accepted.flatMap((id) => ENDPOINTS.map((name) => `${name} ${id}`)).filter((copy) => !arrived.has(copy)),
    ).toEqual([]);
    expect(counts.delivered).toBe(arrived.size);
    const stored = new Sqlite(db);
    expect([stored.pragma("integrity_check", { simple: true }), stored.pragma("foreign_key_check")]).toEqual([
      "ok",
      [],
    ]);
    stored.close();
  },
);

test("SIGKILLs at any moment of a renewal lose no invoice, and make none twice", { timeout: 120_000 }, async () => {
  const db = join(tempFolder(), "state.db");
  const receiver = await handler();
  const flags = ["--db", db, "--gateway", "stripe", "--speed", "0", "--quiet", "--forward-to", receiver.url];
  const ids = [];
  const moments = fc.sample(fc.noBias(fc.integer({ min: 1, max: 330 })), { numRuns: KILLS * 4, seed: 7733 });
  for (const afterRequests of moments) {
    const server = await serve(flags);
    const sim = connect(server.url);
    // More than one commit's timers are due at once, and every third fails its first try.
    while (ids.length < 210) {
      ids.push((await sim.subscriptions.create()).id);
      if (ids.length % 3 === 0) await sim.subscriptions.failNext(ids.at(-1), { times: 1 });
    }
    await sim.clock.advance("0s");
    const moving = sim.clock.advance("5y").catch(({ code }) => code);
    await receiver.received(receiver.requests.length + afterRequests * 2);
    await server.stop("SIGKILL");
    expect(await moving).toBe("unreachable");
  }

  const sim = connect((await serve(flags)).url);
  await sim.subscriptions.renew(ids[0]);
  await sim.clock.advance("4d");
  const told = new Map();
  for (const { id, type, data } of receiver.requests.map(({ body }) => JSON.parse(body)))
    if (type === "invoice.paid") told.set(data.object.id, new Set(told.get(data.object.id)).add(id));
  const all = await Promise.all(ids.map((id) => sim.subscriptions.get(id)));
  expect(all[0].invoices.length).toBeGreaterThan(2);
  for (const { invoices, created_at, period_end } of all) {
    expect([period_end, ...invoices.map(({ period_start }) => period_start)]).toEqual([
      ...invoices.map((each) => each.period_end),
      created_at,
    ]);
    expect(invoices.map(({ id, status }) => [status, told.get(id)?.size])).toEqual(
      all[0].invoices.map(() => ["paid", 1]),
    );
  }
  expect(told.size).toBe(ids.length * all[0].invoices.length);
});

async function stoppingWithAttemptInFlight(flags) {
  const [cwd, shop] = [tempFolder(), await handler(HANG)];
  const server = await serve(["--forward-to", shop.url, "--speed", "0", ...flags], { cwd });
  const sim = connect(server.url);
  await sim.pay();
  const request = await shop.received(1);
  const waiting = sim.clock.advance("1h");
  await sim.health();
  const ended = server.stop("SIGTERM");
  await expect(waiting).rejects.toMatchObject({ code: "closed" });
  return { cwd, shop, request, ended };
}

test("SIGTERM lets an attempt in flight finish, and records it", async () => {
  const { cwd, shop, request, ended } = await stoppingWithAttemptInFlight([]);
  request.reply(200);
  expect((await ended).code).toBe(0);
  expect((await deliveryOf(connect((await serve([], { cwd })).url))).status).toBe("delivered");
  expect(shop.requests).toHaveLength(1);
});

test("SIGTERM doesn't wait out a long deadline, and the attempt is still due afterwards", async () => {
  const { cwd, shop, ended } = await stoppingWithAttemptInFlight(["--deadline", "1h"]);
  expect((await ended).code).toBe(0);
  shop.answer = 200;
  const sim = connect((await serve([], { cwd })).url);
  await sim.clock.advance("0s");
  expect(await deliveryOf(sim)).toMatchObject({ status: "delivered", attempt_count: 1 });
});

test("a full disk is refused loudly, acknowledges nothing, and sends nothing twice", async () => {
  const [db, shop] = [join(tempFolder(), "state.db"), await handler(HANG)];
  const flags = ["--db", db, "--speed", "0", "--forward-to", shop.url];
  const full = await startListening(
    ["-c", 'ulimit -f 4000; exec "$@"', "sh", process.execPath, MAIN, "serve", "--port", "0", ...flags],
    { program: "sh" },
  );
  const sim = connect(full.url);
  const accepted = [];
  const untilRefused = async (write) => {
    for (;;) await write();
  };
  await expect(untilRefused(async () => accepted.push((await sim.pay()).event_id))).rejects.toMatchObject({
    status: 503,
    code: "storage_failed",
  });
  // Even the smallest write has no room left, and then the handler's answers come.
  await expect(untilRefused(() => sim.endpoints.rotate("default"))).rejects.toMatchObject({ code: "storage_failed" });
  shop.answer = 200;
  for (const { reply } of shop.requests) reply(200);
  await expect(sim.clock.drain()).rejects.toMatchObject({ code: "storage_failed" });
  await full.printed(/error: The database can't be written/);
  await expect(sim.health()).rejects.toMatchObject({ status: 503 });
  const idsSent = () => shop.requests.map(({ headers }) => headers["kasera-event-id"]);
  expect(new Set(idsSent()).size).toBe(idsSent().length);
  await full.stop();

  await connect((await serve(flags)).url).clock.drain();
  expect([...new Set(idsSent())].sort()).toEqual(accepted.sort());
});
