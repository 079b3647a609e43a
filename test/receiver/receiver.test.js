import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createReceiver } from "../../src/receiver/receiver.ts";
import { http, payAndDeliver, simulator, tempFolder } from "../support/servers.js";

async function setUp(settings) {
  const receiver = createReceiver({ secret: () => "s3cret", ...settings });
  onTestFinished(() => receiver.close());
  const sim = await simulator();
  const url = await sim.listen(receiver.fetch);
  await sim.endpoints.add({ name: "shop", url, secret: "s3cret" });
  return { receiver, sim, url };
}

test("it acknowledges, retries its own work, lists what failed and reprocesses it", async () => {
  let isDown = true;
  const work = async () => isDown && Promise.reject(new Error("warehouse down"));
  const { receiver, sim, url } = await setUp({ work, retryGapsMs: [0, 0] });
  const { status, event_id, payment_id } = await payAndDeliver(sim);
  expect([status, await receiver.effects(payment_id)]).toEqual(["delivered", 0]);
  expect((await http("GET", `${url}/failed`)).json).toEqual([{ event_id, tries: 3, error: "warehouse down" }]);

  isDown = false;
  expect((await http("POST", `${url}/reprocess`)).json).toEqual({ count: 1 });
  expect(await receiver.effects(payment_id)).toBe(1);
});

test("what was acknowledged and not done is done after a restart", async () => {
  const [db, outcomes] = [join(tempFolder(), "inbox.db"), new EventEmitter()];
  const work = () => Promise.reject(new Error("down"));
  const { receiver, sim } = await setUp({ db, work, retryGapsMs: Array(100).fill(200) });
  const { payment_id } = await payAndDeliver(sim);
  await receiver.close();

  const again = createReceiver({ secret: () => "s3cret", db, onOutcome: () => outcomes.emit("outcome") });
  onTestFinished(() => again.close());
  await once(outcomes, "outcome");
  expect(await again.effects(payment_id)).toBe(1);
});
