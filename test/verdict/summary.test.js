import { expect, test } from "vitest";
import { summarize } from "../../src/harness/project/result.ts";

const [passed, failed] = [true, false].map((ok) => ({ ok, not_tried: [] }));
const planned = { scenarios: true, search: true, hasProbe: true };

test.each([
  ["every part passed", {}, true],
  ["the audit failed", { audit: failed }, false],
  ["a scenario failed", { run: failed }, false],
  ["the search failed", { explore: failed }, false],
  ["it was interrupted", { wasInterrupted: true }, false],
  ["it ended early", { error: { code: "command_failed", message: "" } }, false],
  ["the search didn't run", { explore: undefined }, true],
  ["the search didn't run, under --strict", { explore: undefined, strict: true }, false],
  ["the scenarios didn't run, under --strict", { run: undefined, strict: true }, false],
])("ok is right when %s", (_, parts, ok) => {
  expect(summarize({ audit: passed, run: passed, explore: passed, planned, strict: false, ...parts }).ok).toBe(ok);
});
