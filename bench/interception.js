// What interception adds to a process's start and to a call. Run it with no network, through test/support/isolated.sh.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { loadGateway } from "../dist/gateways/list.js";
import { intercept } from "../dist/harness/network/interception.js";
import { createSimulator } from "../dist/index.js";
import { inProject, isIsolated, MAIN, medians, scratch, timed } from "./harness.js";

const ROUNDS = 15;
const EMPTY = { Node: "node -e 0", PHP: "php -r ''", Python: "/usr/bin/python3 -c 'import ssl'", Ruby: "ruby -e 0" };

const CALLS = `
  const url = new URL("/v1/charges/ch_1", process.argv[1]);
  const { get } = require(url.protocol.slice(0, -1));
  const call = () => new Promise((done) => get(url, { headers: { authorization: "Bearer sk_test_x" } }, (answer) => answer.resume().on("end", done)));
  (async () => {
    const times = [];
    for (let count = 0; count < 1000; count++) {
      const startedAt = performance.now();
      await call();
      times.push(performance.now() - startedAt);
    }
    console.log(times.sort((a, b) => a - b)[500]);
  })();`;

export async function interception() {
  if (!isIsolated("interception")) return [];
  const [gateway, sim] = [await loadGateway("stripe"), await createSimulator({ gateway: "stripe" })];
  const proxy = await intercept({
    gateway,
    gatewayHosts: gateway.api.hosts,
    simulatorUrl: sim.url,
    isOffline: true,
    allowedHosts: [],
    command: "",
    folder: ".",
    env: process.env,
    keyFor: () => "sk_test_x",
    secrets: new Set(),
  });
  const env = { ...process.env, ...proxy.variablesFor(process.env) };
  const added = (work, [plain, intercepted], most) => ({
    work,
    unit: "ms",
    value: intercepted - plain,
    baseline: [`without it, ${plain.toPrecision(3)} ms in all`],
    atMost: most,
  });
  const rows = [];
  for (const [name, command] of Object.entries(EMPTY)) {
    const start = (env) => () => timed(async () => void (await promisify(execFile)("sh", ["-c", command], { env })));
    rows.push(added(`Added to ${name}'s start`, await medians(ROUNDS, start(process.env), start(env)), 100));
  }
  const call = (url) => async () =>
    Number((await promisify(execFile)(process.execPath, ["-e", CALLS, url], { env })).stdout);
  rows.push(
    added("Added to a call on a kept connection", await medians(5, call(sim.url), call("https://api.stripe.com")), 2),
  );

  const config = (intercept) => {
    const file = join(scratch, `intercept-${intercept}.yaml`);
    const start = `node ${JSON.stringify(inProject("test/apps/plain/server.js"))}`;
    const env = { SECRET: "${HOOKLADDER_SECRET}", DATABASE: "${HOOKLADDER_TMP}/shop.db" };
    writeFileSync(file, JSON.stringify({ app: { start, env, webhook: "/webhook", intercept } }));
    return () =>
      timed(() => promisify(execFile)(process.execPath, [MAIN, "test", "--config", file, "--only", "genuine"]));
  };
  rows.push(added("Added to a whole run of one check", await medians(ROUNDS, config(false), config(true)), 100));
  proxy.close();
  await sim.close();
  return rows;
}
