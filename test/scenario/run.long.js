import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { insightFlags, startTestShop, xmlElements } from "../support/applications.js";
import { cli, MAIN, startListening } from "../support/processes.js";
import { closedPortUrl, handler, tempFile, tempFolder } from "../support/servers.js";
import { SECRET } from "../support/test-shop.js";

const against = (url, ...flags) =>
  cli(["run", "builtin:handler", "--target", `shop=${url}/webhook`, "--secret", `shop=${SECRET}`, ...flags]);
const scenario = (steps, endpoints = "shop: {}") =>
  tempFile("case.yaml", `endpoints:\n  ${endpoints}\nsteps:\n${steps.map((step) => `  - ${step}\n`).join("")}`);
const ONE_EFFECT = ["pay", "expect: { status: delivered, effects: 1 }"];

test("the shipped scenarios pass from any folder, with nothing skipped", async () => {
  const { code, stdout } = await cli(["run", "builtin:all", "--strict", "--json"]);
  expect(JSON.parse(stdout).scenarios.map(({ verdict }) => verdict)).toEqual(Array(17).fill("pass"));
  expect(code).toBe(0);
});

test("a correct handler in another process passes builtin:handler, and again on a second run", async () => {
  const { url } = await startTestShop();
  for (const _ of [1, 2])
    expect(await against(url, "--strict", ...insightFlags(url))).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("0 failed, 0 skipped"),
    });
});

test("so does `hookladder receive`", async () => {
  const { url } = await startListening([MAIN, "receive", "--port", "0", "--secret", SECRET]);
  expect(
    (await against(url, "--strict", "--probe", "GET /effects?external_id=${HOOKLADDER_EXTERNAL_ID}", "--settle", "0s"))
      .code,
  ).toBe(0);
});

test.each([
  [
    "no-guard",
    /lost-acknowledgement.yaml:\d+: .*\n +The order was fulfilled twice.*\n.*delivered\n.*attempt 1 of 7 +timeout +\(fault: lost_ack\)/,
  ],
  ["signature-guard", /fulfilled twice/],
  ["refuses-duplicates", /The delivery is exhausted, where the line expects delivered/],
  ["rotation", /FAIL +The handler finds its secret/],
  ["rotation-last", /FAIL +The handler finds its secret/],
  ["stale-body", /FAIL +The handler takes a retry/],
  ["genuine", /never fulfilled/],
])("a handler with the fault %s exits 1", async (fault, message) => {
  const { url } = await startTestShop(fault);
  expect(await against(url, ...insightFlags(url))).toMatchObject({ code: 1, stdout: expect.stringMatching(message) });
});

test("without a probe effects are skipped, the last line says so, and --strict fails", async () => {
  const { url } = await startTestShop("no-guard");
  const { code, stdout } = await against(url);
  expect([code, stdout.trim().split("\n").at(-1)]).toEqual([0, expect.stringMatching(/^Fulfilment was not checked/)]);
  const strict = await against(url, "--strict", "--json");
  expect([strict.code, JSON.parse(strict.stdout).counts]).toMatchObject([1, { fail: 0, skip: 5 }]);
});

test.each([
  ["--probe", "echo 1", "before it was paid"],
  ["--probe", "echo paid", 'its last line was "paid"'],
  ["--probe", "true", "printed nothing"],
  ["--probe", "echo no database >&2; exit 7", "exit code 7: no database"],
  ["--new-order", "echo done", 'it was "done"'],
  ["--new-order", `echo '{"external_id": "a"}'`, "amount: is required"],
  ["--new-order", `echo '{"external_id": "a", "amount": 5}'`, "twice"],
])("%s %s is exit 3", async (flag, command, message) => {
  const { url } = await handler();
  const result = await cli(["run", scenario(["pay", ...ONE_EFFECT], `shop: { url: "${url}" }`), flag, command]);
  expect(result).toMatchObject({ code: 3, stdout: expect.stringContaining(message) });
});

test("a useless probe is caught also for an endpoint that is added later", async () => {
  const file = scenario([
    "create",
    `add: { name: late, url: "${(await handler()).url}" }`,
    "settle",
    "expect: { endpoint: late, effects: 1 }",
  ]);
  expect(await cli(["run", file, "--probe", "echo 1"])).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("before it was paid"),
  });
});

test("a secret that a handler quotes stays out of the report", async () => {
  const { url } = await handler((_, response) => void response.writeHead(401).end(`expected ${SECRET}`));
  const { stdout } = await against(url);
  expect([stdout.includes("expected ***"), stdout.includes(SECRET)]).toEqual([true, false]);
});

test("a probe's count has to hold, and an order's id reaches it only as text", async () => {
  const [{ url }, cwd] = [await handler(), tempFolder()];
  const file = scenario(
    ["pay: { external_id: '$(touch hacked)' }", "expect: { effects: 1 }"],
    `shop: { url: "${url}" }`,
  );
  // The order goes from 0 to 1 to 2, and the marker from 0 to 1.
  const rising = `echo "$HOOKLADDER_EXTERNAL_ID" >> asked; n=$(grep -cFx -- "$HOOKLADDER_EXTERNAL_ID" asked)
    case "$HOOKLADDER_EXTERNAL_ID" in hookladder-*) echo $((n > 1));; *) echo $((n > 2 ? 2 : n > 1));; esac`;
  const { code, stdout } = await cli(["run", file, "--probe", rising, "--settle", "1ms"], { cwd });
  expect([code, stdout]).toEqual([1, expect.stringContaining("fulfilled twice")]);
  expect([readFileSync(join(cwd, "asked"), "utf8").split("\n")[0], readdirSync(cwd)]).toEqual([
    "$(touch hacked)",
    ["asked"],
  ]);
});

test.each([
  ["expect: { status: held }", "The delivery is delivered, where the line expects held."],
  ["expect: { attempts: 2 }", "It had 1 attempt, where the line expects 2."],
  ["expect: { received: 0 }", "The handler got 1 request, where the line expects 0."],
  ["expect: { answer: timeout }", "The last answer was 200, where the line expects timeout."],
  ["expect: { delivered_after: 1m }", "It was delivered after 0s, where the line expects 1m."],
  ["expect: { signatures: 2 }", "The number of signatures was 1, where the line expects 2."],
  ["expect: { endpoint: shop, before: ledger }", "sent at the same moment"],
  ["expect: { effects: 0 }", "fulfilled once"],
  ["expect: { forwarded: 0 }", "Only a built-in receiver with"],
  ["expect: { count: 0 }", "It selects 2 deliveries; expected 0"],
  ["expect: { mode: live, status: delivered }", "It selects 0 deliveries"],
  ["expect: { mode: live, effects: 0 }", "nothing to count"],
  ["{ ping: shop, refused: endpoint_disabled }", "It was accepted"],
  ["add: shop", "refused with endpoint_name_taken"],
  ["resend: { status: exhausted }", "nothing was resent"],
])("%s can fail", async (step, message) => {
  const { code, stdout } = await cli(["run", scenario(["pay", step], "{ shop: {}, ledger: {} }")]);
  expect([code, stdout]).toEqual([1, expect.stringContaining(message)]);
  expect(stdout).toContain("case.yaml:5:");
});

test("the other steps do what the control API does", async () => {
  const steps = [
    "disable: shop",
    "pay: { as: first }",
    "enable: shop",
    "fault: { endpoint: shop, kind: refuse }",
    "pay: { as: second }",
    "next",
    "expect: { payment: second, attempts: 2 }",
    "clear_fault: shop",
    "resend: { payment: second }",
    "expect: { payment: second, status: delivered, after: { payment: first } }",
    "update: { endpoint: shop, name: toko, events: [payment.failed] }",
    "pay: { as: unwanted }",
    "expect: { payment: unwanted, status: no_endpoint }",
    "ping: shop",
    "expect: { event: test.ping, status: delivered }",
    "speed: 0",
    "reset",
    "expect: { count: 0 }",
  ];
  expect(await cli(["run", scenario(steps), "--strict"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("5 passed"),
  });
});

test("exec needs --allow-exec", async () => {
  const cwd = tempFolder();
  const file = scenario(['exec: echo "${HOOKLADDER_URL}" > ran', ...ONE_EFFECT]);
  expect(await cli(["run", file], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("--allow-exec") });
  expect(() => readFileSync(join(cwd, "ran"))).toThrow("ENOENT");
  expect((await cli(["run", file, "--allow-exec"], { cwd })).code).toBe(0);
  expect(readFileSync(join(cwd, "ran"), "utf8")).toMatch(/^http:/);
});

test.each([
  [() => ["builtin:handler", "--target", "shpo=localhost:1", "--secret", "s"], 2, 'did you mean "shop"?'],
  [() => ["builtin:handler", "--target", "shop=localhost:1"], 2, "has no secret"],
  [() => ["builtin:handler", "--target", "localhost:1/?a=b"], 2, "name in front"],
  [() => ["builtin:handler", "--probe", "echo 0"], 2, "Add --target"],
  [() => ["builtin:handler", "--probe", ""], 2, "--probe is empty"],
  [() => ["builtin:al"], 2, 'did you mean "builtin:all"?'],
  [() => [tempFolder()], 2, "holds no scenario"],
  [() => [dirname(tempFile("bad.yml", "steps: ["))], 2, "bad.yml:1:"],
  [async () => ["builtin:handler", "--target", `shop=${await closedPortUrl()}`, "--secret", "s"], 3, "--wait"],
])("run %# is an error, in the JUnit file too", async (args, code, message) => {
  const junit = tempFile("junit.xml", "an earlier pass");
  expect(await cli(["run", ...(await args()), "--junit", junit])).toMatchObject({
    code,
    stderr: expect.stringContaining(message),
  });
  expect(xmlElements(readFileSync(junit, "utf8"))[0]).toMatchObject({ errors: "1" });
});

test("the JUnit file is well-formed whatever a name or an answer holds", async () => {
  const nasty = `<a b="c">&nbsp; &amp; &#0; ]]> \u0000\u001b\uffff 🌺`;
  const { url } = await handler((_, response) => void response.writeHead(500).end(nasty + "🌺".repeat(200)));
  const file = tempFile(
    "nasty.json",
    JSON.stringify({
      name: `${nasty.replace("\u0000", "")}\ud800`,
      endpoints: { shop: { url, secret: SECRET } },
      steps: ["pay", { expect: { status: "delivered" } }],
    }),
  );
  const junit = join(tempFolder(), "reports/junit.xml");
  expect((await cli(["run", file, "--junit", junit])).code).toBe(1);
  const elements = xmlElements(readFileSync(junit, "utf8"));
  expect(elements[1].name).toContain('<a b="c">&nbsp; &amp; &#0; ]]>');
  expect(elements.find(({ element }) => element === "failure").message).toBe(
    "The delivery is retrying, where the line expects delivered.",
  );
});

test.each([
  ["refuse", 0],
  ["timeout", 0],
  ["status", 0],
  ["lost_ack", 1],
])("under the fault %s the handler has received %d", async (kind, received) => {
  const steps = [`fault: { endpoint: shop, kind: ${kind} }`, "pay", `expect: { attempts: 1, received: ${received} }`];
  expect(await cli(["run", scenario(steps), "--strict"])).toMatchObject({ code: 0 });
});

test("--wait outlasts an application that hangs up until it is ready", async () => {
  // Each try takes a tenth of a second or more, so ten of them are far past a wait that is a thousand times too short.
  let hangUps = 10;
  const create = (listener) => createServer(listener).on("connection", (socket) => hangUps-- > 0 && socket.destroy());
  const { url } = await handler(200, { create });
  const file = scenario(["pay", "expect: { status: delivered, attempts: 1 }"]);
  expect(await cli(["run", file, "--target", `shop=${url}`, "--secret", "s", "--wait", "60s"])).toMatchObject({
    code: 0,
  });
});

test("HOOKLADDER_SECRET signs for a target that has no other secret", async () => {
  const { url } = await startTestShop();
  const file = scenario(["pay", "expect: { status: delivered }"]);
  expect(
    await cli(["run", file, "--target", `shop=${url}/webhook`], { env: { HOOKLADDER_SECRET: SECRET } }),
  ).toMatchObject({ code: 0 });
});

test("under another gateway, scenarios that were written for one are n/a, and a run of only those is refused", async () => {
  const { stdout } = await cli(["run", "builtin:all", "--gateway", "standard", "--strict", "--json"]);
  expect(JSON.parse(stdout).scenarios.map(({ verdict }) => verdict)).toEqual([
    ...Array(5).fill("pass"),
    ...Array(12).fill("n/a"),
  ]);
  const file = tempFile("own.yaml", "gateway: standard\nsteps: [pay]");
  expect(await cli(["run", file])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("written for the gateway standard"),
  });
});

test("a request that the handler reads and drops in a burst counts as received", async () => {
  const shop = await handler((_, response) => (shop.requests.length === 98 ? void response.destroy() : 200));
  const file = scenario(["pay: { count: 100 }", "drain", "expect: { received: 1 }"]);
  const { code, stdout } = await cli(["run", file, "--target", `shop=${shop.url}`, "--secret", `shop=${SECRET}`]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/got 2 requests/)]);
});
