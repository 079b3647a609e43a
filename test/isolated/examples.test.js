import { expect, onTestFinished, test } from "vitest";
import { test as testApplication } from "../../src/index.ts";
import { databaseServers } from "../support/databases.js";
import { inProject } from "../support/processes.js";

const config = (name) => inProject(`examples/${name}/hookladder.yaml`);
// Debian's Python is the one that has Debian's libraries.
process.env.PATH = `${process.execPath.replace(/\/node$/, "")}:/usr/bin:${process.env.PATH}`;

test.each(["stripe", "midtrans", "xendit", "saas"])(
  "the %s example, on the official SDK, passes test --strict",
  async (name) => {
    expect(await testApplication({ config: config(name), strict: true })).toMatchObject({
      ok: true,
      not_tried: [],
      other_hosts: [],
      warnings: [],
    });
  },
);

test("the shop on PostgreSQL passes test --strict", async () => {
  const servers = databaseServers();
  onTestFinished(servers.stop);
  process.env.DATABASE_URL = await servers.newDatabase("postgres");
  expect(await testApplication({ config: config("postgres"), strict: true })).toMatchObject({
    ok: true,
    warnings: [],
    learned: [
      expect.stringMatching(/parcels gained 1 row.*Your receipt/),
      expect.stringContaining("on_hand fell by 1"),
      expect.stringMatching(/^Bookkeeping.*payment_intent/),
    ],
  });
});

test.each(["php", "python"])("the %s shop passes, through its login and its form", async (name) => {
  const { ok, audit, not_tried, explore } = await testApplication({ config: config(name) });
  expect(audit.checks.filter(({ verdict }) => verdict === "fail" || verdict === "warn")).toEqual([]);
  expect(audit.checks[0]).toMatchObject({ id: "genuine", detail: expect.stringContaining("fulfilled the order once") });
  // Whether such a server is seen to overlap its requests is a matter of timing.
  const needed = not_tried.map(({ needs }) => needs).filter((needs) => needs !== "workers");
  expect([ok, explore.ok, needed]).toEqual([true, true, []]);
});
