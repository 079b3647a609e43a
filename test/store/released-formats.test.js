// Each fixture was written by the release that introduced its format, and is never rewritten.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { paymentApi } from "../support/payment-api.js";
import { inProject } from "../support/processes.js";
import { profileFile } from "../support/profiles.js";
import { handler, signers, simulator, tempFile } from "../support/servers.js";
import { carryOn, PUBLIC_URL, readAll } from "./readings.js";

const fixture = (name) => readFileSync(inProject(`test/store/fixtures/${name}`));

test("format 1 opens whole, and its queue carries on", async () => {
  const written = JSON.parse(fixture("format-1.json"));
  const sim = await simulator({
    db: tempFile("old.db", gunzipSync(fixture("format-1.db.gz"))),
    public_url: PUBLIC_URL,
  });
  const { data } = await sim.deliveries.list({ limit: 100 });
  expect({
    clock: await sim.clock.get(),
    endpoints: (await sim.endpoints.list()).data,
    payments: (await sim.payments.list()).data,
    deliveries: await Promise.all(data.map(({ id }) => sim.deliveries.get(id))),
  }).toMatchObject(written);
  expect(
    (await paymentApi(sim).call("POST", "/transactions", { amount: 50_000 }, { "Idempotency-Key": "kept" })).status,
  ).toBe(200);

  const { url, requests } = await handler();
  for (const { id } of written.endpoints) await sim.endpoints.update(id, { url, enabled: true });
  await sim.clock.advance("3d");
  expect((await sim.deliveries.summary()).counts).toMatchObject({ pending: 0, retrying: 0, held: 0 });
  expect(requests.map((request) => signers(request, ["shop-new", "shop-old"]))).toContainEqual([
    "shop-new",
    "shop-old",
  ]);
});

test.each(["kasera", "stripe", "midtrans", "xendit", "standard", "profile"])(
  "format 2 of %s reads, replays its keys, expires and retries as it did in its release",
  async (name) => {
    const { profile, calls, stored, later } = JSON.parse(gunzipSync(fixture(`format-2/${name}.json.gz`)));
    const sim = await simulator({
      db: tempFile("old.db", gunzipSync(fixture(`format-2/${name}.db.gz`))),
      gateway: profile && profileFile(profile),
      public_url: PUBLIC_URL,
    });
    // An endpoint that takes every event also takes the types that were added since.
    for (const endpoint of stored.endpoints) endpoint.events = expect.arrayContaining(endpoint.events);
    expect(await readAll(sim, calls)).toMatchObject(stored);
    expect(await carryOn(sim, (await handler()).url)).toMatchObject(later);
  },
);
