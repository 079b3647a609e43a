import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { xmlElements } from "../support/applications.js";
import { cli, inProject } from "../support/processes.js";
import { isRunning, plainApp, project, STARTS } from "../support/projects.js";
import { handler, tempFile } from "../support/servers.js";

const eventually = (read) => expect.poll(read, { timeout: 30_000 });

test("the example shop passes, in one JSON and one JUnit file whose cases are unique and timed", async () => {
  const junit = tempFile("junit.xml", "");
  const { code, stdout } = await cli(["test", "--strict", "--json", "--junit", junit], {
    cwd: inProject("examples/shop"),
  });
  const result = JSON.parse(stdout);
  expect([code, result]).toMatchObject([
    0,
    { ok: true, not_tried: [], audit: { counts: { fail: 0, skip: 0 } }, scenarios: { counts: { fail: 0, skip: 0 } } },
  ]);
  expect(result.scenarios.scenarios).toHaveLength(6);
  expect(result.starts).toBe(6);
  const cases = xmlElements(readFileSync(junit, "utf8")).filter(({ element }) => element === "testcase");
  expect(new Set(cases.map(({ classname, name }) => `${classname} ${name}`)).size).toBe(cases.length);
  expect(
    cases.filter(
      ({ classname, name, time, file }) =>
        classname.includes(".") || /^line/.test(name) || !(time >= 0) || file?.startsWith("/"),
    ),
  ).toEqual([]);
});

test.each([
  [
    "exits",
    { start: "echo no database >&2; exit 7" },
    3,
    /ended with exit code 7 before it was ready.*\n.*\n +no database/,
  ],
  [
    "never listens",
    { start: "echo warming up; sleep 600", wait: "300ms" },
    3,
    /wasn't ready within 300ms.*\$PORT.*\n.*\n +warming up/,
  ],
  ["never gets ready", { ready: "/status/503", wait: "3s" }, 3, /wasn't ready within 3s/],
  [
    "names an unknown variable",
    { env: { KEY: "${HOOKLADDER_SECRT}" } },
    2,
    /hookladder.yaml:\d+:\d+: KEY: .*did you mean HOOKLADDER_SECRET/,
  ],
  ["has one in a request", { probe: "GET /probe/${ORDER}" }, 2, /hookladder.yaml:\d+:\d+: probe: .*ORDER is not set/],
  ["has a break with no repair", { break: "true" }, 2, /hookladder.yaml:\d+:\d+: break: needs `repair`/],
  ["calls another gateway", { new_order: "GET /status/200" }, 3, /No request reached this simulator/],
  ["has a probe that is missing", { probe: "GET /status/404" }, 3, /app.probe \(GET \/status\/404\) answered 404/],
])("an application that %s is refused with the cause", async (_, app, exit, message) => {
  const { test, temporary } = project(plainApp(app));
  const { code, stdout, stderr } = await test("case.yaml").ended;
  expect([code, stdout + stderr, readdirSync(temporary)]).toEqual([exit, expect.stringMatching(message), []]);
});

test("a port that is busy before the start is refused", async () => {
  const { url, requests } = await handler();
  const { code, stderr } = await project(plainApp({ webhook: url })).test().ended;
  expect([code, stderr, requests]).toEqual([3, expect.stringContaining("Something already listens"), []]);
});

test("so is one that stays busy after a kill", async () => {
  const { test, read } = project(
    plainApp({ start: `env -u HOOKLADDER_START setsid ${STARTS.Node} > escaped 2>&1 & sleep 600` }),
    {
      steps: ["kill"],
    },
  );
  const { code, stdout } = await test("case.yaml").ended;
  process.kill(Number(/\d+/.exec(read("escaped"))));
  expect([code, stdout]).toEqual([3, expect.stringContaining("its port is still busy")]);
});

test("a worker that leaves the process group ends at each kill, and with the run", async () => {
  const { test, read } = project(plainApp({ start: `setsid sleep 600 & echo $! >> workers; exec ${STARTS.Node}` }), {
    steps: [
      "kill",
      { check: "! ps -o stat= -p $(cat workers) | grep -v Z" },
      "start",
      "pay",
      { expect: { effects: 1 } },
    ],
  });
  const { code } = await test("case.yaml", "--allow-exec").ended;
  expect([code, read("workers").trim().split("\n").map(isRunning)]).toEqual([0, [false, false]]);
});

test("a server that makes itself a daemon is refused, and ended", async () => {
  const { test, read } = project(plainApp({ start: "setsid sleep 600 > /dev/null 2>&1 & echo $! > daemon" }));
  const { code, stderr } = await test("case.yaml").ended;
  expect([code, stderr, isRunning(read("daemon"))]).toEqual([3, expect.stringContaining("in the foreground"), false]);
});

test("a hook that hangs is killed with its children, and only the end of a flood is kept", async () => {
  const { test, read } = project(
    plainApp({ probe: "trap '' TERM; sleep 600 & echo $! > child; yes", hook_timeout: "2s" }),
  );
  const { code, stdout } = await test("case.yaml").ended;
  expect([code, stdout, isRunning(read("child"))]).toEqual([3, expect.stringContaining("didn't end within 2s"), false]);
  expect(stdout.length).toBeLessThan(2000);
});

test("a file from the command line needs --allow-exec for a command, and a failed check is exit 1", async () => {
  const { test } = project(plainApp(), { steps: [{ check: "false" }] });
  expect(await test("case.yaml").ended).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/case.yaml:2:.*--allow-exec/),
  });
  expect((await test("case.yaml", "--allow-exec").ended).code).toBe(1);
});

describe("in the middle of a break", () => {
  async function stuck() {
    const app = plainApp({ break: "touch broken", repair: "echo done >> repaired" });
    const hang = { exec: "echo $$ > hook; sleep 600" };
    const parts = project(app, { steps: [{ check: "true" }, "break", hang], finally: [{ exec: "touch finally" }] });
    const running = parts.test("case.yaml", "--allow-exec", "--json", "--junit", "junit.xml", "--app-log", "app.log");
    await eventually(() => parts.read("hook")).toMatch(/\d/);
    return { ...parts, running, pids: [parts.read("hook"), /\d+/.exec(parts.read("app.log"))[0]] };
  }

  test.each([
    ["SIGINT", 130],
    ["SIGTERM", 143],
  ])("%s repairs, leaves nothing behind and writes the results so far", async (signal, exit) => {
    const { running, read, pids, temporary } = await stuck();
    const { code, stdout } = await running.stop(signal);
    expect([code, read("repaired"), read("finally"), pids.filter(isRunning), readdirSync(temporary)]).toEqual([
      exit,
      "done\n",
      "",
      [],
      [],
    ]);
    expect(JSON.parse(stdout)).toMatchObject({ ok: false, interrupted: true, scenarios: { counts: { pass: 1 } } });
    expect(xmlElements(read("junit.xml")).map(({ name }) => name)).toContain("check true");
  });

  test("even SIGKILL leaves no process", async () => {
    const { running, pids } = await stuck();
    await running.stop("SIGKILL");
    await eventually(() => pids.filter(isRunning)).toEqual([]);
  });
});

test("a scenario that ends while broken is repaired", async () => {
  const { test, read } = project(plainApp({ break: "true", repair: "echo done >> repaired" }), {
    steps: ["break", { check: "GET /status/200" }],
  });
  expect([(await test("case.yaml").ended).code, read("repaired")]).toEqual([0, "done\n"]);
});

test("each CI recipe's command fails a handler that verifies nothing, and keeps its output and the report", async () => {
  const recipes = [...readFileSync(inProject("docs/ci.md"), "utf8").matchAll(/npx --no -- hookladder test (.*)/g)].map(
    ([, flags]) => flags,
  );
  expect(recipes).toEqual([recipes[0], recipes[0]]);
  const start = `"${process.execPath}" -e "console.log('up'); require('http').createServer((_, answer) => answer.end()).listen(process.env.PORT)"`;
  const { test, read } = project({ start, webhook: "/webhook" });
  expect((await test(...recipes[0].split(" ")).ended).code).toBe(1);
  expect([read("reports/app.log"), read("reports/webhooks.xml")]).toEqual([
    expect.stringMatching(/^up/),
    expect.stringMatching(/name="wrong-secret".*\n.*<failure/),
  ]);
});

test("a hook that fails late keeps the results so far", async () => {
  const { test } = project(plainApp({ break: "true", repair: "echo no; exit 1" }));
  const { code, stdout } = await test("--only", "ping,dependency-down", "--json").ended;
  expect([code, JSON.parse(stdout)]).toMatchObject([
    3,
    { ok: false, error: { code: "command_failed" }, audit: { checks: [{ verdict: "pass" }, { verdict: "skip" }] } },
  ]);
});

test("a signal lets a step of finally that is running finish", async () => {
  const steps = [{ check: "true" }];
  // The simulator answers only after it has heard the signal.
  const exec = `kill -INT $PPID; "${process.execPath}" -e "fetch(process.env.HOOKLADDER_URL)"; echo done > tidied`;
  const { test, read } = project(plainApp(), { steps, finally: [{ exec }] });
  const { code } = await test("case.yaml", "--allow-exec").ended;
  expect([code, read("tidied")]).toEqual([130, "done\n"]);
});

test("a webhook path without its slash is refused with its line", async () => {
  const { code, stderr } = await project(plainApp({ webhook: "webhook" })).test().ended;
  expect([code, stderr]).toEqual([2, expect.stringMatching(/hookladder\.yaml:\d+.*such as \/webhook/s)]);
});
