import { expect, test } from "vitest";
import { inProject, start } from "../support/processes.js";
import { handler, simulator } from "../support/servers.js";
import { VENDORS } from "./calls.js";

const NO_KEYS = Object.fromEntries(Object.values(VENDORS).map(({ variable }) => [variable, ""]));
const compare = ({ url }, keys) =>
  start([inProject("test/live/main.js"), "--vendor", url], { env: { ...NO_KEYS, ...keys } }).ended;

test.each(Object.entries(VENDORS))("a second simulator of %s has the same shapes", async (gateway, vendor) => {
  const standIn = await simulator({ gateway });
  const { code, stdout } = await compare(standIn, { [vendor.variable]: `${vendor.prefixes[0]}mine` });
  const lines = stdout.trim().split("\n");
  expect([code, lines.filter((line) => !line.startsWith("same"))]).toEqual([0, []]);
  // One call of each is meant to be refused.
  expect(lines.filter((line) => !/\(20\d\)$/.test(line))).toHaveLength(1);
  expect((await standIn.payments.list()).data.length).toBeGreaterThan(0);
});

test("it names what differs", async () => {
  const vendor = await handler(
    (_, response) => void response.end('{"id": "x", "amount": "50000", "fee": {"flat": 1}}'),
  );
  const { stdout } = await compare({ url: new URL(vendor.url).origin }, { XENDIT_SANDBOX_KEY: "xnd_development_x" });
  expect(stdout).toMatch(
    /^differs {2}xendit: create an invoice \(200\)\n +only at the vendor: fee\n +only here: external_id, .*\n +amount: string at the vendor, number here\n/,
  );
  expect(stdout).toContain("status: 200 at the vendor, 400 here");
});

test.each([
  [{}, "Give a sandbox's key"],
  [{ STRIPE_SANDBOX_KEY: "sk_test_x", XENDIT_SANDBOX_KEY: "xnd_production_real" }, "XENDIT_SANDBOX_KEY must begin"],
  [{ STRIPE_SANDBOX_KEY: "sk_live_real" }, "may be a live key"],
  [{ MIDTRANS_SANDBOX_KEY: "Mid-server-real" }, "may be a live key"],
  [{ KASERA_SANDBOX_KEY: "kp_live_real" }, "may be a live key"],
])("%j is refused, and nothing is sent", async (keys, words) => {
  const vendor = await handler();
  const { code, stderr } = await compare(vendor, keys);
  expect([code, stderr.includes(words), stderr.includes("real"), vendor.requests]).toEqual([2, true, false, []]);
});
