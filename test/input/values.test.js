import { expect, test } from "vitest";
import { parseAmount } from "../../src/shared/input/amount.ts";
import { parseDuration } from "../../src/shared/input/duration.ts";

test.each([
  "150000",
  "150.000",
  "150,000",
  "Rp150.000",
  "rp 150.000",
  "Rp. 150.000,-",
  "IDR 150,000.00",
  "Rp\u00a0150.000",
])("%s is 150000 rupiah", (text) => expect(parseAmount(text)).toBe(150000));

test.each(["150.5", "150.00", "1.50.000", "1,000.000", "-5", "1e5", "150k", ""])("%j is no amount", (text) => {
  expect(() => parseAmount(text)).toThrow("not a whole number of rupiah");
});

test.each([
  ["6h", 360],
  ["1h30m", 90],
  ["90 min", 90],
  ["2 days", 2880],
  ["1.5H", 90],
  ["0s", 0],
])("%s is %d minutes", (text, minutes) => {
  expect(parseDuration(text)).toBe(minutes * 60_000);
});

test.each([
  ["6", "needs a unit"],
  ["-1h", "not a duration"],
  ["1,5h", "not a duration"],
  ["1h30", "not a duration"],
  ["9999d", "over the limit"],
])("%s is no duration", (text, cause) => expect(() => parseDuration(text)).toThrow(cause));
