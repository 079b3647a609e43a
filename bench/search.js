import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as gap } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { freePort } from "../dist/harness/network/reachable.js";
import { explore } from "../dist/index.js";
import { inProject, median, newDatabase, perSecond, scratch, timed } from "./harness.js";

const SEEDS = 20;
const BUG = "backorder-stays-open";
const SERVER = inProject("test/apps/sequences/server.js");

export const sequenceShop = (bug = "") => ({
  start: `exec "${process.execPath}" "${SERVER}"`,
  env: { BUG: bug, SECRET: "${HOOKLADDER_SECRET}", DATABASE: "${HOOKLADDER_TMP}/shop.db" },
  webhook: "/webhook",
  new_order: "POST /orders",
  probe: "GET /orders/${HOOKLADDER_EXTERNAL_ID}",
  invariant: "GET /books",
  break: "POST /database/down",
  repair: "POST /database/up",
});

async function searchSound(options) {
  const result = await explore({ app: sequenceShop(), seed: 1, out: scratch, ...options });
  if (!result.ok) throw new Error("The sound shop failed its search.");
  return result;
}

/** From the start of the process until its port accepts, and then a kill. */
async function restartMs() {
  const env = { ...process.env, PORT: await freePort(), SECRET: "s", DATABASE: newDatabase() };
  const accepts = () => {
    const socket = connect(env.PORT, "127.0.0.1");
    return once(socket, "connect").then(
      () => Boolean(socket.destroy()),
      () => false,
    );
  };
  return timed(async () => {
    const child = spawn(process.execPath, [SERVER], { env, stdio: "ignore" });
    while (!(await accepts())) await gap(5);
    child.kill("SIGKILL");
    await once(child, "exit");
  });
}

export async function search() {
  const calm = await searchSound({ runs: 400, skip: ["kills", "restarts"] });
  const rough = await searchSound({ runs: 200 });
  const restarts = [];
  while (restarts.length < 15) restarts.push(await restartMs());
  const starts = rough.covered.kills + rough.covered.restarts;
  const finds = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const [found] = (await explore({ app: sequenceShop(BUG), seed, for: "30s", bail: true, out: scratch })).failures;
    finds.push(found?.steps <= 10 ? found.after_ms / 1000 : Infinity);
  }
  const alone = ["the restarts alone", (starts * median(restarts)) / 1000];
  return [
    {
      work: "Schedules without kills",
      unit: "/s",
      value: perSecond(calm.runs, calm.duration_ms),
      baseline: ["the target", 10],
      atLeast: 1,
    },
    {
      work: `What ${starts} kills and restarts add to ${rough.runs} schedules`,
      unit: "s",
      value: (rough.duration_ms - (rough.runs * calm.duration_ms) / calm.runs) / 1000,
      baseline: alone,
      atMost: 1.5,
    },
    {
      work: `Those ${rough.runs} schedules in all`,
      unit: "s",
      value: rough.duration_ms / 1000,
      baseline: alone,
      atMost: 1.5,
    },
    {
      work: `Finding and shrinking a fault, 19th quickest of ${SEEDS} seeds`,
      unit: "s",
      value: finds.toSorted((a, b) => a - b)[18],
      baseline: ["the limit", 30],
      atMost: 1,
    },
  ];
}

export async function searchMemory() {
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc");
  const samples = [];
  // V8's spare heap comes and goes by 100 MB, which would hide a leak or pass for one.
  const sampling = setInterval(() => {
    collectGarbage();
    const { rss, heapTotal, heapUsed } = process.memoryUsage();
    samples.push((rss - heapTotal + heapUsed) / 1e6);
  }, 5000);
  await searchSound({ for: "10m" }).finally(() => clearInterval(sampling));
  return [
    {
      work: "Memory kept in the tenth minute of a search",
      unit: "MB",
      value: median(samples.slice(-12)),
      baseline: ["in the second", median(samples.slice(12, 24))],
      atMost: 1.1,
    },
  ];
}
