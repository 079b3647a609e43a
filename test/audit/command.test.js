import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { refusePublic } from "../../src/harness/network/locality.ts";
import { ask, insightFlags, startTestShop, xmlElements } from "../support/applications.js";
import { cli, MAIN, start } from "../support/processes.js";
import { closedPortUrl, handler, tempFile } from "../support/servers.js";
import { SECRET } from "../support/test-shop.js";

const auditOf = (url, ...flags) => cli(["audit", `${url}/webhook`, "--secret", SECRET, ...flags]);

test("a finding shows the exchange, the cost, the fix and a command that really repeats it", async () => {
  const { url } = await startTestShop("takes-retry-for-duplicate");
  const junit = tempFile("junit.xml", "");
  const outage = ["--break", ask("POST", `${url}/break`), "--repair", ask("POST", `${url}/repair`)];
  const { code, stdout } = await auditOf(
    url,
    ...insightFlags(url),
    ...outage,
    "--only",
    "ping,dependency-down",
    "--junit",
    junit,
  );
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/FAIL +dependency-down .*\n +Sent .*Got +200\n +Cost .*Fix .*Repeat /s),
  ]);
  expect(stdout).not.toContain(SECRET);
  expect(xmlElements(readFileSync(junit, "utf8"))[0]).toMatchObject({ tests: "2", failures: "1" });

  const repeat = /Repeat +hookladder (.*)/.exec(stdout)[1];
  const again = await start(["-c", `"${process.execPath}" "${MAIN}" ${repeat} --json`], {
    program: "sh",
    env: { HOOKLADDER_SECRET: SECRET },
  }).ended;
  expect(JSON.parse(again.stdout).checks).toMatchObject([
    { id: "dependency-down", verdict: "fail", detail: expect.stringContaining("never fulfilled") },
  ]);
});

test("--strict fails on a warning, and on a skip that wasn't asked for", async () => {
  const { url } = await startTestShop("malformed-header");
  const plain = await auditOf(url);
  expect([plain.code, plain.stdout.trim().split("\n").at(-1)]).toEqual([
    0,
    expect.stringMatching(/^Fulfilment was not checked/),
  ]);
  const strictly = async (...flags) => (await auditOf(url, "--strict", ...flags)).code;
  expect(await strictly("--only", "ping")).toBe(1);
  expect(await strictly(...insightFlags(url), "--only", "malformed-header")).toBe(1);
  expect(await strictly(...insightFlags(url), "--only", "ping,dependency-down")).toBe(1);
  expect(await strictly(...insightFlags(url), "--only", "ping,dependency-down", "--skip", "dependency-down")).toBe(0);
});

test("a request that brings the handler down fails its own check", async () => {
  const shop = await handler(({ body }) => (body.includes("test.ping") ? void shop.close() : 200));
  const { code, stdout } = await cli(["audit", shop.url, "--secret", SECRET, "--only", "ping,stale", "--json"]);
  expect([code, JSON.parse(stdout).checks]).toMatchObject([
    1,
    [{ verdict: "fail", detail: expect.stringContaining("stopped listening") }, { verdict: "skip" }],
  ]);
});

test("so does junk that brings it down just after its answer", async () => {
  const shop = await handler(({ body }, response) => {
    if (body.includes("all of it")) response.on("finish", shop.close);
    return 200;
  });
  const { code, stdout } = await cli(["audit", shop.url, "--secret", SECRET, "--only", "broken-payload"]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^FAIL +broken-payload .*stopped listening/)]);
});

test.each([
  [[], 3, "Nothing accepts connections"],
  [["--only", "stael"], 2, 'did you mean "stale"?'],
  [["--break", "true"], 2, "go together"],
])("%j against a closed port exits %d", async (flags, code, message) => {
  expect(await auditOf(await closedPortUrl(), ...flags)).toMatchObject({
    code,
    stderr: expect.stringContaining(message),
  });
});

test("a public address needs --allow-remote", () => {
  expect(() => refusePublic("shop.example", ["10.0.0.1", "93.184.216.34"])).toThrow("--allow-remote");
  expect(() => refusePublic("shop", ["172.17.0.2", "::1"])).not.toThrow();
});
