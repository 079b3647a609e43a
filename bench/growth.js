// Each command and scenario step, at its usual size and at ten times that.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sign } from "../dist/index.js";
import { APPLICATION_ROUND, ROUNDS } from "./growth-steps.js";
import { inProject, MAIN, scratch, serveEndpoints, timed } from "./harness.js";
import { sequenceShop } from "./search.js";

const GROWTH = 10;
const SECRET = "whsec_benchmark";

async function cost(...args) {
  let kilobytes;
  const ms = await timed(async () => {
    const child = spawn(process.execPath, ["--require", inProject("bench/peak-memory.cjs"), MAIN, ...args], {
      cwd: scratch,
      stdio: ["ignore", "ignore", "inherit", "pipe"],
    });
    const [said, [code]] = await Promise.all([child.stdio[3].toArray(), once(child, "exit")]);
    if (code !== 0) throw new Error(`${args.join(" ")} exited with ${code}`);
    kilobytes = Number(Buffer.concat(said));
  });
  return { ms, megabytes: kilobytes / 1000 };
}

function saved(name, content) {
  writeFileSync(join(scratch, name), typeof content === "string" ? content : JSON.stringify(content));
  return name;
}

const scenario = (count, round, keys) => ({
  endpoints: { shop: {} },
  steps: [...Array.from({ length: count }, (_, n) => round(`n${n}`)).flat(), { expect: { mode: "live", count: 0 } }],
  ...keys,
});

const bodyOf = (bytes) => JSON.stringify({ id: "evt_1", type: "other", data: Array(bytes / 10).fill("1234567") });

async function capture(bytes) {
  const { headers, body } = await sign({ secret: SECRET, body: bodyOf(bytes) });
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\n`);
  return saved("capture.txt", `POST /hook HTTP/1.1\n${lines.join("")}\n${body}`);
}

const withApplication = () => ["--config", saved("app.json", { app: sequenceShop() })];

function fileCases({ urls: [url] }) {
  const run = (file) => cost("run", file, "--allow-exec", "--junit", "junit.xml");
  const play = async (content) => (await capture(100)) && run(saved("scenario.json", content));
  const runFolder = (count) => {
    mkdirSync(join(scratch, `folder-${count}`));
    for (let n = 0; n < count; n++)
      saved(
        `folder-${count}/${n}.json`,
        scenario(1, () => ["pay"]),
      );
    return run(`folder-${count}`);
  };
  const restart = (count) => saved("restarts.json", scenario(count, APPLICATION_ROUND));
  return [
    ...Object.entries(ROUNDS).map(([name, round]) => [
      `Rounds of ${name}`,
      100,
      (count) => play(scenario(count, round)),
    ]),
    [
      "Rounds of kills and outages",
      2,
      (count) => cost("test", restart(count), "--html", "r.html", ...withApplication()),
    ],
    ["Repeats of a scenario", 30, (repeat) => play(scenario(1, () => ["pay"], { repeat }))],
    ["Files to `run`", 30, runFolder],
    [
      "Schedules to `explore`",
      20,
      (runs) => cost("explore", "--runs", runs, "--skip", "kills,restarts", ...withApplication()),
    ],
    ["Bytes to `sign`", 1e5, (bytes) => cost("sign", saved("body.json", bodyOf(bytes)), "--secret", SECRET)],
    ["Bytes to `verify`", 1e5, async (bytes) => cost("verify", await capture(bytes), "--secret", SECRET)],
    ["Bytes to `replay`", 1e5, async (bytes) => cost("replay", await capture(bytes), "--to", url, "--secret", SECRET)],
  ];
}

/** In this order, on one server, over `count` payments of one order. */
const serverCommands = (count) => [
  ["faults add e0 refuse --times", count],
  ["pay --external-id many --count", count],
  ["clock drain"],
  ["payments list --external-id many"],
  ["deliveries list --external-id many"],
  ["deliveries show dlv_1"],
  ["deliveries summary"],
  ["deliveries resend --status delivered"],
  ["clock advance 2d"],
  ["endpoints list"],
  ["deliveries prune --older-than 1d"],
  ["reset"],
];

async function serverCosts({ urls: [url] }, count) {
  const { sim } = await serveEndpoints([url]);
  const costs = [];
  for (const [words, ...more] of serverCommands(count))
    costs.push(await cost(...words.split(" "), ...more, "--server", sim.url));
  await sim.stop();
  return costs;
}

const rows = (work, size, usual, large) =>
  [
    ["ms", "ms"],
    ["megabytes", "MB"],
  ].map(([key, unit]) => ({
    work: `${work}: ${(size * GROWTH).toLocaleString("en")}`,
    unit,
    value: large[key],
    baseline: [size.toLocaleString("en"), usual[key]],
    atMost: GROWTH,
  }));

export async function* growth(receiver) {
  for (const [work, size, measure] of fileCases(receiver))
    yield* rows(work, size, await measure(size), await measure(size * GROWTH));
  const payments = 10_000;
  const [usual, large] = [await serverCosts(receiver, payments), await serverCosts(receiver, payments * GROWTH)];
  for (const [index, [words]] of serverCommands().entries())
    yield* rows(`Payments under \`${words.split(" --")[0]}\``, payments, usual[index], large[index]);
}
