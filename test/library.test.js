import { createServer } from "node:http";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect, createSimulator } from "../src/index.ts";
import { inProject, start } from "./support/processes.js";
import { handler, payAndDeliver, simulator } from "./support/servers.js";

test("listen serves a Request-to-Response function, and what it throws is a 500", async () => {
  const sim = await simulator();
  const url = await sim.listen(async (request) => {
    const { data } = await request.json();
    if (data.amount === 13) throw new Error("unlucky");
    return Response.json({ got: data.amount });
  });
  await sim.endpoints.add({ name: "route", url });
  expect((await payAndDeliver(sim, { amount: 7 })).attempts).toMatchObject([
    { status_code: 200, response_body: '{"got":7}' },
  ]);
  expect((await payAndDeliver(sim, { amount: 13 })).attempts).toMatchObject([
    { status_code: 500, response_body: "The handler threw: unlucky" },
  ]);
});

test("simulators in one process share nothing, and connect reaches one", async () => {
  const [first, second] = await Promise.all([simulator(), simulator()]);
  await connect(first.url).pay();
  expect([(await first.deliveries.list()).data.length, (await second.deliveries.list()).data.length]).toEqual([1, 0]);
});

test("an unknown option is refused", async () => {
  await expect(createSimulator({ prot: 1 })).rejects.toThrow('did you mean "port"?');
});

test("it works under fake timers", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const sim = await simulator();
  const shop = await handler(500, { create: (listener) => createServer({ keepAliveTimeout: 0 }, listener) });
  await sim.endpoints.add({ name: "shop", url: shop.url });
  await sim.payBatch({ count: 20 });
  await sim.clock.advance("34h");
  expect(shop.requests).toHaveLength(20 * 7);
  await sim.close();
});

test("nothing keeps the process alive after close, even with an attempt in flight and a retry due", async () => {
  const script = `
    import { createSimulator } from ${JSON.stringify(pathToFileURL(inProject("dist/index.js")))};
    const sim = await createSimulator({ speed: 1, deadline: "1h" });
    const arrived = await new Promise(async (resolve) => {
      await sim.endpoints.add({ name: "fails", url: await sim.listen(() => new Response("", { status: 500 })) });
      await sim.pay();
      await sim.clock.advance("0s");
      await sim.endpoints.add({ name: "hangs", url: await sim.listen(() => new Promise(() => resolve("arrived"))) });
      await sim.pay();
    });
    await sim.clock.get();
    await sim.close();
    console.log(arrived);`;
  expect(await start(["--input-type=module", "-e", script]).ended).toEqual({
    code: 0,
    stdout: "arrived\n",
    stderr: "",
  });
});
