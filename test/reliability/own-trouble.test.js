// A full disk, a damaged file and a lack of descriptors are Hookladder's own trouble, and never the handler's.

import { chmodSync, closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { connect } from "../../src/index.ts";
import { MAIN, serve, start, startListening } from "../support/processes.js";
import { HANG, handler, simulator, tempFile, tempFolder, withShop } from "../support/servers.js";

const SERVE = [process.execPath, MAIN, "serve", "--port", "0", "--speed", "0", "--quiet"];
const under = (limit, command) => [["-c", `${limit}; exec "$@"`, "sh", ...command], { program: "sh" }];

function zeroLastLeafOf(db, table) {
  const stored = new Sqlite(db);
  const size = stored.pragma("page_size", { simple: true });
  const leaves = "SELECT pageno FROM dbstat WHERE name = ? AND pagetype = 'leaf' ORDER BY path DESC";
  const page = stored.prepare(leaves).pluck().get(table);
  stored.close();
  const file = openSync(db, "r+");
  writeSync(file, Buffer.alloc(size), 0, size, (page - 1) * size);
  closeSync(file);
}

async function damaged(table) {
  const db = join(tempFolder(), "state.db");
  const { sim } = await withShop(200, { db });
  await sim.payBatch({ count: 50 });
  await sim.clock.advance("0s");
  await sim.endpoints.disable("shop");
  await sim.payBatch({ count: 500 });
  await sim.close();
  zeroLastLeafOf(db, table);
  return db;
}

test.each([
  ["events", (sim) => sim.endpoints.enable("shop")],
  ["attempts", (sim) => sim.endpoints.enable("shop")],
  ["payments", (sim) => sim.payments.list()],
  ["deliveries", (sim) => sim.pay()],
])("a damaged page of %s ends serve with exit 3, and says so", async (table, call) => {
  const server = await serve(["--db", await damaged(table), "--quiet"]);
  await call(connect(server.url)).catch((error) => expect(error.code).toBe("database_unusable"));
  const { code, stderr } = await server.ended;
  expect([code, stderr]).toEqual([3, expect.stringMatching(/^The database \S+ is damaged and unusable[^\n]*\n$/)]);
});

test("in a user's own process, damage is a 503", async () => {
  const sim = await simulator({ db: await damaged("events") });
  const refusal = { status: 503, code: "database_unusable" };
  await expect(sim.endpoints.enable("shop").then(() => sim.clock.drain())).rejects.toMatchObject(refusal);
  for (const call of [sim.health, sim.pay]) await expect(call()).rejects.toMatchObject(refusal);
});

test("on a full disk health is 503, and a resend that can't be stored is answered", async () => {
  const shop = await handler();
  const server = await startListening(...under("ulimit -f 1000", [...SERVE, "--forward-to", shop.url]));
  const sim = connect(server.url);
  await sim.pay();
  await sim.clock.advance("0s");
  await sim.endpoints.add({ name: "held", url: shop.url });
  await sim.endpoints.disable("held");
  await sim.endpoints.update("default", { events: ["payment.failed"] });
  const untilRefused = async (write) => {
    for (;;) await write();
  };
  const refusal = { status: 503, code: "storage_failed", message: expect.stringContaining("full disk") };
  await expect(untilRefused(() => sim.pay())).rejects.toMatchObject(refusal);
  await expect(sim.health()).rejects.toMatchObject(refusal);
  await expect(untilRefused(() => sim.deliveries.resend("dlv_1"))).rejects.toMatchObject(refusal);
});

test.each([[[]], [["--json"]]])("output %j that can't be written is exit 3", async (flags) => {
  const file = tempFile("full.txt", "x".repeat(500));
  const run = [process.execPath, MAIN, "run", "builtin:handler", ...flags];
  const { code, stderr } = await start(...under(`ulimit -f 1; exec >>"${file}"`, run)).ended;
  expect([code, stderr]).toEqual([3, expect.stringMatching(/^The output can't be written: EFBIG[^\n]*\n$/)]);
});

test("a read-only database is refused for its permissions", async () => {
  const db = join(tempFolder(), "state.db");
  await (await simulator({ db })).close();
  chmodSync(db, 0o400);
  // Root may write anything, so it gives that right up.
  const asUser = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];
  const { code, stderr } = await start(...under("true", [...asUser, ...SERVE, "--db", db])).ended;
  expect([code, stderr]).toEqual([3, expect.stringContaining("no permission to write the database")]);
});

test.each(["127.0.0.1", "localhost"])("without descriptors, attempts to %s wait and spend no rung", async (host) => {
  const shop = await handler();
  const config = tempFile("hookladder.yaml", "concurrency: 1000");
  const flags = ["--config", config, "--forward-to", shop.url.replace("127.0.0.1", host)];
  const sim = connect((await startListening(...under("ulimit -n 256", [...SERVE, ...flags]))).url);
  await sim.endpoints.disable("default");
  await sim.payBatch({ count: 1000 });
  await sim.endpoints.enable("default");
  await shop.received(1000);
  await sim.clock.advance("0s");
  const { data } = await sim.deliveries.list({ limit: 1000 });
  expect(new Set(data.map(({ status, attempt_count }) => `${status} ${attempt_count}`))).toEqual(
    new Set(["delivered 1"]),
  );
  expect(shop.requests).toHaveLength(1000);
});

test("without descriptors, a name that can't be looked up isn't said to be wrong", async () => {
  const script = `
    import { openSync } from "node:fs";
    import { guardedLookup } from "${new URL("../../dist/transport/lookup.js", import.meta.url)}";
    const { stdout } = process;
    try { for (;;) openSync("/dev/null"); } catch {}
    guardedLookup(false)("shop.invalid", {}, (error) => stdout.write(error.code));`;
  const { stdout } = await start(...under("ulimit -n 64", [process.execPath, "--input-type=module", "-e", script]))
    .ended;
  expect(stdout).toBe("EMFILE");
});

test("a bulk resend that a reset cuts short is interrupted", async () => {
  const { sim, shop } = await withShop();
  await sim.payBatch({ count: 200 });
  await sim.clock.advance("0s");
  shop.answer = HANG;
  const resending = expect(sim.deliveries.resendAll({ status: "delivered" })).rejects;
  await shop.received(201);
  await sim.reset();
  await resending.toMatchObject({ status: 409, code: "interrupted" });
});
