import { expect, test } from "vitest";
import { cli, MAIN, start } from "../support/processes.js";
import { closedPortUrl, handler, withShop } from "../support/servers.js";

async function setUp(answer) {
  const parts = await withShop(answer);
  const run = (line) => cli(line.split(" "), { env: { HOOKLADDER_URL: parts.sim.url } });
  return { ...parts, run, json: async (line) => JSON.parse((await run(`${line} --json`)).stdout) };
}

test("pay reads values as people type them and shows each answer, as plain text", async () => {
  const { run, shop } = await setUp((_, response) => void response.writeHead(500).end("db\u001b[2J down"));
  const { code, stdout } = await run(
    "pay --amount Rp150.000 --external-id 00123 --mode TEST --set data.merchant_ref=007 --set data.paid_at:=null",
  );
  expect(code).toBe(0);
  expect(stdout).toMatch(/shop {2}500 in \d+ ms {2}retrying, next in 1m {2}dlv_1\n {4}db\ufffd\[2J down/);
  expect(JSON.parse(shop.requests[0].body).data).toMatchObject({
    amount: 150000,
    external_id: "00123",
    merchant_ref: "007",
    paid_at: null,
  });
});

test.each([
  ["pay --amount 150.5", '--amount: "150.5" is not a whole number'],
  ["pay --set data.amonut=1", 'did you mean "data.amount"?'],
  ["pay --amount 150 000", "in quotes"],
  ["faults add shop refuse --for 90 min", "in quotes"],
  ["endpoints add localhost:1/hook", "name comes before"],
  ["endpoints add x --events payment.paid payment.failed", "with commas"],
  ["pay --mode prod", "mode: "],
  ["clock advance 6", "needs a unit"],
  ["endpoints disable shpo", 'did you mean "shop"?'],
  ["deliveries resend", "either a delivery's id, or filters"],
  ["pay --amonut 1", "--amount"],
])("%s exits 2 and changes nothing", async (line, message) => {
  const { run, sim } = await setUp();
  expect(await run(line)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect((await sim.deliveries.list()).data).toEqual([]);
});

test("with no server, or somebody else's, a command says so and exits 3", async () => {
  expect(await cli(["pay", "--server", await closedPortUrl()])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("hookladder serve"),
  });
  expect(await cli(["pay", "--server", (await handler()).url])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("isn't Hookladder"),
  });
});

test("endpoints are managed by name", async () => {
  const { run, json } = await setUp(500);
  const { secret } = await json("endpoints add ledger --mode live --events payment.paid");
  expect((await run("endpoints secret ledger --mode live")).stdout).toBe(`${secret}\n`);
  expect((await json("endpoints rotate ledger --mode live")).secret).not.toBe(secret);
  expect(await json("endpoints update ledger --mode live --name books")).toMatchObject({
    name: "books",
    events: ["payment.paid"],
  });
  expect((await run("endpoints ping shop")).code).toBe(1);
  await run("endpoints remove books --mode live");
  await run("endpoints disable shop");
  expect((await run("endpoints list")).stdout).toMatch(/^NAME.*\nshop +test +disabled.*\n$/);
});

test("the log is listed, shown, resent, summed up and reset", async () => {
  const { run, json, shop } = await setUp(500);
  expect((await run("pay --count 3")).stdout).toContain("Made 3 payments");
  await run("clock advance 2 days");
  expect((await json("deliveries list --status EXHAUSTED --endpoint shop")).data).toHaveLength(3);
  expect((await run("deliveries show dlv_1")).stdout).toMatch(/\+33h06m +attempt 7 of 7 +500/);
  shop.answer = 200;
  expect(await json("deliveries resend --status exhausted")).toEqual({ count: 3, acknowledged: 3, skipped: 0 });
  expect((await run("deliveries summary")).stdout).toMatch(/shop.* 100%/);
  expect(await json("clock speed 60")).toMatchObject({ speed: 60 });
  await run("reset");
  expect((await run("deliveries list")).stdout).toBe("No deliveries.\n");
});

test("faults are started, listed and cleared", async () => {
  const { run } = await setUp();
  await run("faults add shop status --status 500 --times 3");
  expect((await run("pay")).stdout).toContain("500 (fault: status)");
  expect((await run("faults list")).stdout).toBe("shop (test): status 500, for 2 more attempts\n");
  await run("faults clear");
  expect((await run("faults list shop")).stdout).toBe("No faults.\n");
});

test("tail prints attempts as they happen, and says when the server goes", async () => {
  const { sim } = await setUp();
  const tail = start([MAIN, "deliveries", "tail", "--server", sim.url]);
  await tail.printed(/Waiting/);
  await sim.pay();
  await tail.printed(/attempt 1 of 7 {2}200 {2}delivered/);
  await sim.close();
  expect((await tail.ended).code).toBe(3);
});

test("the demo plays four ladders", async () => {
  const { deliveries } = JSON.parse((await cli(["demo", "--json"])).stdout);
  expect(
    deliveries.map(({ endpoint_name, status, attempt_count }) => `${endpoint_name} ${status} ${attempt_count}`),
  ).toEqual(["shop delivered 1", "ledger delivered 6", "warehouse delivered 1", "analytics exhausted 7"]);
});
