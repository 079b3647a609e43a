// Input that is too large, too deep or pasted with more than was meant.
import { expect, test } from "vitest";
import { expandVariables } from "../../src/shared/input/variables.ts";
import { cli } from "../support/processes.js";
import { simulator, tempFile } from "../support/servers.js";

const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const SCENARIO = ["run", "case.yaml"];
const CAPTURE = ["verify", "capture.txt", "--secret", "whsec_any"];

test.each([
  ["a scenario 100,000 deep", SCENARIO, `steps: ${nested(100_000)}`, "nested more than 50 deep"],
  ["one 200 deep", SCENARIO, `steps: [{pay: {set: {a: ${nested(200)}}}}]`, "nested more than 50 deep"],
  ["one that holds itself", SCENARIO, "steps: &a [*a, *a]", /more than|aliases/],
  ["one in its Markdown fence", SCENARIO, "```yaml\nname: a\nsteps: [pay]\n```\n", ":1: this is a Markdown fence"],
  ["a curl command of 12 MB", CAPTURE, `curl x -d $'${"\\n".repeat(6e6)}'`, "over the limit of 2 MiB"],
  ["one just under its limit", CAPTURE, `curl x -d $'${"\\n".repeat(1_048_000)}`, "quote that isn't closed"],
  ["a capture 100,000 deep", CAPTURE, `POST / HTTP/1.1\n\n${nested(100_000)}`, "nested more than 50 deep"],
])("%s is refused by name", async (_, [command, name, ...flags], contents, words) => {
  const { code, stderr } = await cli([command, tempFile(name, contents), ...flags]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(words)]);
});

test("our own variables need no braces, and a password's dollar sign stays", () => {
  const own = { HOOKLADDER_URL: "http://here", PORT: "1" };
  expect(expandVariables("$HOOKLADDER_URL/v1 $PORT $PORTAL pa$HOME", { HOME: "x" }, own)).toBe(
    "http://here/v1 1 $PORTAL pa$HOME",
  );
});

test("rupiah are refused where an amount is in cents", async () => {
  const sim = await simulator({ gateway: "stripe" });
  const { code, stderr } = await cli(["pay", "--amount", "Rp150.000"], { env: { HOOKLADDER_URL: sim.url } });
  expect([code, stderr, (await sim.payments.list()).data]).toEqual([2, expect.stringContaining("minor units"), []]);
});

test("a cancelled payment can't be paid late", async () => {
  const sim = await simulator();
  const { id } = await sim.payments.create();
  await sim.payments.cancel(id);
  await expect(sim.payments.settle(id)).rejects.toMatchObject({ code: "not_pending" });
});
