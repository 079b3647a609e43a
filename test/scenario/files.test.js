import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { gateway } from "../../src/gateways/kasera/gateway.ts";
import { findScenarioFiles } from "../../src/harness/scenario/find.ts";
import { loadScenario } from "../../src/harness/scenario/load.ts";
import { inProject } from "../support/processes.js";
import { tempFile } from "../support/servers.js";

const withSteps = (steps) => `endpoints:\n  shop:\nsteps:\n${steps}\n`;
const load = (text) => loadScenario(tempFile("case.yaml", text), {}, { gateway });

test.each(["150.000", "150,000", "Rp150.000", "150000 # a comment"])(
  "amount: %s is 150000, and an id stays text",
  (amount) => {
    const text = withSteps(`  - pay:\n      amount: ${amount}\n      external_id: 00123`);
    for (const saved of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`, text.replaceAll("\n", "\r")]) {
      expect(load(saved).steps).toEqual([{ pay: { amount: 150000, external_id: "00123" } }]);
    }
  },
);

test.each([
  ["  - pay: { amount: 150,000 }", /:4:20: amount: .*quotes/],
  ["  - pay: { amount: 150.5 }", /:4:20: amount: .*not a whole number/],
  ["  - pay: { amout: 1 }", /:4:12: amout: unknown key; did you mean "amount"\?/],
  ["  - advnce: 1h", /:4:5: advnce: unknown key; did you mean "advance"\?/],
  ["  - drian", /:4:5: .*did you mean "drain"\?/],
  ["  - pay:\u00a0{ amount: 1 }\n    as: x", /no-break space/],
  ["  - advance: 6", /:4:14: advance: "6" needs a unit/],
  ["  - disable: shpo", /:4:14: .*did you mean "shop"\?/],
  ["  - rotate: shpo", /:4:13: .*did you mean "shop"\?/],
  ["  - expect: { payment: order, count: 0 }", /:4:24: .*no payment is named "order"/],
  ["  - expect: { endpoint: shop }", /asserts nothing/],
  ["  - expect: { status: }", /status: /],
  ["  - expect: { status: failed, count: 0 }", /nothing else can be asserted/],
  ["  - pay:\n    drain:", /a step does one thing/],
])("%j is refused with its place and cause", (steps, message) => {
  expect(() => load(withSteps(steps))).toThrow(message);
});

test.each(["2026-12-25T02:00:00+07:00", "2026-12-25 02:00:00 +0700", "2026-12-24T19:00:00Z"])(
  "start: %s is one instant",
  (start) => {
    expect(load(`start: ${start}\nsteps: [pay]`).start).toBe(Date.UTC(2026, 11, 24, 19));
  },
);

test("the shipped JSON Schema takes what the runner takes, and refuses an unknown key", () => {
  const shipped = JSON.parse(readFileSync(inProject("scenario.schema.json"), "utf8"));
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(shipped);
  const texts = findScenarioFiles(["builtin:all"]).map((path) => readFileSync(path, "utf8"));
  for (const text of [...texts, withSteps("  - pay: { amount: Rp150.000, external_id: 00123 }\n  - pay:")]) {
    expect(isValid(parse(text)), text).toBe(true);
  }
  expect(isValid(parse(withSteps("  - pay: { amout: 1 }")))).toBe(false);
});
