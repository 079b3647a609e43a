import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { readConfigFile } from "../../src/shared/config/config-file.ts";
import { tempFile } from "../support/servers.js";

const CLEAN = `# for a café
endpoints:
  shop:
    url: localhost:\${PORT:-3000}/hook
    secret: \${SECRET}
  ledger: { mode: LIVE, secret: 00123 }
ladder: [1m, 90 min]
deadline: 2s
concurrency: 3
signature_time: Simulated
`;

const read = (contents) => readConfigFile(tempFile("hookladder.yaml", contents), { SECRET: "a: #b" }).settings;

test.each([
  ["as it is", CLEAN],
  ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["with a BOM", `\ufeff${CLEAN}`],
  ["in UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
  ["with a Latin-1 comment", Buffer.from(CLEAN, "latin1")],
])("a config file reads %s", (_, contents) => {
  expect(read(contents)).toEqual({
    endpoints: [
      { name: "shop", url: "http://localhost:3000/hook", secret: "a: #b" },
      { name: "ledger", mode: "live", secret: "00123" },
    ],
    ladder: [60_000, 5_400_000],
    deadline: 2000,
    concurrency: 3,
    signature_time: "simulated",
  });
});

test.each([
  ["endpoints:\n  shop:\n    ulr: x\n", /:3:5: ulr: unknown key; did you mean "url"\?\n.*ulr: x\n\s+\^/],
  ["deadline: 10\n", /:1:11: deadline: "10" needs a unit/],
  ["token: ${MISSING}\n", /MISSING is not set/],
  ["endpoints:\n  - name: a\n  - name: a\n", /:3:11: .*listed twice/],
  ["deadline: 1s\ndeadline: 2s\n", /:2:1: .*unique/],
  ["endpoints:\n\tshop: {}\n", /:2:1: Tabs/],
])("%j is refused with its place and cause", (contents, message) => {
  expect(() => read(contents)).toThrow(message);
});

test("an error doesn't quote a secret", () => {
  expect(() => read("endpoints:\n  shop: { secret: hunter2, mode: x }\n")).toThrow(/^(?!.*hunter2).*mode/s);
});

test("paths count from the file's folder", () => {
  const path = tempFile("c.yaml", "ca_file: ca.pem");
  expect(readConfigFile(path, {}).settings.ca_file).toBe(join(dirname(path), "ca.pem"));
});
