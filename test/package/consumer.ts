import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { audit, connect, createSimulator, type Delivery, run, sign, type TestResult, test } from "hookladder";

const sim = await createSimulator({ deadline: "5s" });
const url = await sim.listen(() => new Response("ok"));
await sim.endpoints.add({ name: "shop", url });
const { event_id } = await sim.pay({ amount: 150_000 });
await sim.clock.advance("34h");
const deliveries: Delivery[] = (await sim.deliveries.list({ event_id })).data;
assert.equal(deliveries[0]?.status, "delivered");
// @ts-expect-error The types have to be real ones, which know that an amount is a number.
await assert.rejects(sim.pay({ amount: "150000" }));
assert.equal((await audit({ url, secret: "whsec_any", only: ["unsigned"] })).ok, false);
assert.equal(
  (await run({ scenarios: [{ endpoints: { shop: {} }, steps: ["pay", { expect: { effects: 1 } }] }] })).ok,
  true,
);
assert.ok((await sign({ gateway: "x-signature", secret: "s", body: "{}" })).headers["X-Signature"]);
const start = `node -e "require('http').createServer((_, answer) => answer.end()).listen(process.env.PORT)"`;
const tested: TestResult = await test({ app: { start, webhook: "/" }, only: ["unsigned"] });
assert.equal(tested.ok, false);
await sim.close();

const server = spawn("node_modules/.bin/hookladder", ["serve", "--port", "0", "--json"], {
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  const base: string = JSON.parse((await once(server.stdout, "data"))[0]).url;
  const { checkout_url } = await connect(base).payments.create();
  for (const page of ["", "app.js", "app.css", "app.svg", "control/openapi.json", checkout_url]) {
    assert.equal((await fetch(new URL(page, base))).status, 200, page);
  }
} finally {
  server.kill();
}
console.log("The library, its types, the dashboard and checkout work from the package.");
