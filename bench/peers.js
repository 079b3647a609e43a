import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { freePort, waitUntilListening } from "../dist/harness/network/reachable.js";
import { paidEvent } from "./events.js";
import { launch, scratch } from "./harness.js";

async function launchOnFreePort(program, argsFor) {
  const port = await freePort();
  const { stop } = launch(program, argsFor(String(port)), "ignore");
  const origin = `http://127.0.0.1:${port}`;
  await waitUntilListening(origin, 60_000);
  return { origin, stop };
}

/** Its webhooks are unsigned and not stored, which only helps it. */
async function wiremock(modules, urls) {
  const jar = join(modules, "wiremock/build/wiremock-standalone-3.13.2.jar");
  const { origin, stop } = await launchOnFreePort("java", (port) => [
    "-jar",
    jar,
    "--port",
    port,
    "--bind-address",
    "127.0.0.1",
    "--no-request-journal",
    "--disable-request-logging",
  ]);
  const { body } = paidEvent();
  const serveEventListeners = urls.map((url) => ({ name: "webhook", parameters: { method: "POST", url, body } }));
  const stub = { request: { method: "POST", url: "/payments" }, response: { status: 201 }, serveEventListeners };
  await fetch(`${origin}/__admin/mappings`, { method: "POST", body: JSON.stringify(stub) });
  return { name: "WireMock 3.13.2", url: `${origin}/payments`, body: '{"amount":150000}', stop };
}

async function emulate(modules, urls) {
  const seed = join(scratch, "seed.json");
  writeFileSync(
    seed,
    JSON.stringify({ stripe: { webhooks: urls.map((url) => ({ url, events: ["*"], secret: "whsec_bench" })) } }),
  );
  const main = join(modules, "emulate/dist/index.js");
  const { origin, stop } = await launchOnFreePort(process.env.BENCH_NODE24 ?? process.execPath, (port) => [
    main,
    "start",
    "--service",
    "stripe",
    "--port",
    port,
    "--seed",
    seed,
  ]);
  let keys = 0;
  return {
    name: "emulate 0.12.2",
    url: `${origin}/v1/payment_intents`,
    body: '{"amount":150000,"currency":"idr"}',
    // A new key for each round, since it allows one 5,000 requests an hour.
    get headers() {
      return { Authorization: `Bearer sk_test_${keys++}` };
    },
    stop,
  };
}

export async function startPeers(urls) {
  if (!process.env.BENCH_PEERS) return [];
  const modules = resolve(process.env.BENCH_PEERS, "node_modules");
  return [await wiremock(modules, urls), await emulate(modules, urls)];
}
