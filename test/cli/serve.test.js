import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../src/index.ts";
import { cli, inProject, serve, startListening } from "../support/processes.js";
import { deliveryOf, HANG, handler, LADDER_MINUTES, minutesOf, tempFile, tempFolder } from "../support/servers.js";

test("a handler in another process gets seven verified requests from one advance, while a healthy one gets one", async () => {
  const failing = await startListening([inProject("test/support/failing-handler.js")], {
    env: { SECRET: "whsec_given" },
  });
  const healthy = await handler();
  const server = await serve(["--forward-to", failing.url, "--secret", "whsec_given", "--speed", "0"]);
  await server.cli("endpoints", "add", "healthy", healthy.url);
  await server.cli("pay");
  await server.cli("clock", "advance", "34h");

  expect(minutesOf(await deliveryOf(connect(server.url), { endpoint_id: "default" }))).toEqual(LADDER_MINUTES);
  expect((await failing.stop()).stdout.split("\n").slice(1, -1)).toEqual(Array(7).fill("verified"));
  expect(healthy.requests).toHaveLength(1);
  const { code, stdout } = await server.stop("SIGTERM");
  expect(code).toBe(0);
  expect(stdout).toMatch(/default {2}payment.paid evt_\S+ {2}attempt 4 of 7 {2}500 {2}retrying, next in 2h30m\n/);
  expect(stdout).not.toContain("whsec_given");
});

test("it prints a new secret, and keeps it across a restart", async () => {
  const [cwd, { url }] = [tempFolder(), await handler()];
  const secretPrinted = async () =>
    /whsec_\w+/.exec((await (await serve(["--forward-to", url], { cwd })).stop()).stdout)[0];
  expect(await secretPrinted()).toBe(await secretPrinted());
});

test("a restart with a config duplicates nothing and keeps a rotation, until its secret is edited", async () => {
  const cwd = tempFolder();
  writeFileSync(join(cwd, "hookladder.yaml"), "endpoints:\n  shop:\n    secret: ${SECRET}\n");
  const secretAfterStart = async (SECRET, rotation) => {
    const server = await serve([], { cwd, env: { SECRET } });
    const { endpoints } = connect(server.url);
    if (rotation) await endpoints.rotate("shop", rotation);
    expect((await endpoints.list()).data).toHaveLength(1);
    const { secret } = await endpoints.secret("shop");
    await server.stop();
    return secret;
  };
  expect(await secretAfterStart("first", { secret: "rotated" })).toBe("rotated");
  expect(await secretAfterStart("first")).toBe("rotated");
  expect(await secretAfterStart("edited")).toBe("edited");
});

test("a secret given to a command isn't printed at the next start", async () => {
  const cwd = tempFolder();
  const first = await serve([], { cwd });
  await first.cli("endpoints", "add", "shop", "--secret", "whsec_real");
  await first.stop();
  expect((await (await serve([], { cwd })).stop()).stdout).toContain("secret: the one that you gave");
});

test("SIGKILL in mid-delivery loses no payment and no place on the ladder", async () => {
  const [cwd, shop] = [tempFolder(), await handler(500)];
  const first = await serve(["--forward-to", shop.url, "--speed", "0"], { cwd });
  const sim = connect(first.url);
  const { event_id } = await sim.pay();
  await sim.clock.advance("6m");
  shop.answer = HANG;
  const cutShort = sim.clock.next().catch(({ code }) => code);
  await shop.received(4);
  await sim.pay();
  await shop.received(5);
  await first.stop("SIGKILL");
  expect(await cutShort).toBe("unreachable");

  shop.answer = 500;
  const again = connect((await serve([], { cwd })).url);
  await again.clock.drain();
  expect((await again.deliveries.summary()).counts.exhausted).toBe(2);
  expect(minutesOf(await deliveryOf(again, { event_id }))).toEqual(LADDER_MINUTES);
});

test.each(["--json", "--log-format=json"])("%s logs JSON lines with no secret", async (flag) => {
  const server = await serve([flag, "--forward-to", (await handler()).url]);
  await server.cli("pay");
  const { stdout } = await server.stop();
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { msg: "listening", url: server.url },
    { msg: "attempt", endpoint_name: "default", status: "delivered", attempt: { status_code: 200 } },
  ]);
  expect(stdout).not.toContain("whsec_");
});

test.each([
  ["a port in use", async () => ["--port", String((await handler()).port)], 3, /^Port \d+ is in use/],
  [
    "a foreign file",
    () => ["--db", tempFile("x.db", "somebody's notes, not a database")],
    3,
    /not a Hookladder database/,
  ],
  ["a missing config", () => ["--config", "nowhere.yaml"], 2, /no such file/],
  ["an empty secret", () => ["--forward-to", "localhost:1", "--secret", ""], 2, /^--secret: must not be empty/],
  ["a bad port", () => ["--port", "99999"], 2, /^--port: must be at most 65535/],
  ["a bad URL", () => ["--forward-to", "3000"], 2, /^--forward-to: is not a URL/],
])("%s gets one clear line", async (_, flags, exit, message) => {
  const { code, stderr } = await cli(["serve", ...(await flags())]);
  expect(stderr).toMatch(message);
  expect([code, stderr.trim().split("\n").length]).toEqual([exit, 1]);
});

test("an endpoint of --forward-to that was renamed is still that endpoint after a restart", async () => {
  const flags = ["--db", join(tempFolder(), "state.db"), "--forward-to", "127.0.0.1:1/webhook"];
  const first = await serve(flags);
  await first.cli("endpoints", "update", "default", "--name", "shop");
  await first.stop("SIGTERM");
  const { stdout } = await (await serve(flags)).cli("endpoints", "list", "--json");
  expect(JSON.parse(stdout).data).toMatchObject([{ name: "shop" }]);
});
