// How long `hookladder test` takes on quick, slow and faulty applications, beside the last release.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inProject, launch, MAIN, medians, scratch, timed } from "./harness.js";

const RELEASE = "3273160";
const ROUNDS = 3;
const SLOW_MS = { "slow-start": 5000, "slow-answer": 2000, worker: 3000 };
const BUGS = "swallows-errors ships-again takes-unsigned";

const BY_DATABASE = { database: "${HOOKLADDER_TMP}/shop.db", new_order: "POST /orders" };
const BY_REQUESTS = {
  new_order: "POST /orders",
  probe: "GET /test/orders/${HOOKLADDER_EXTERNAL_ID}",
  invariant: "GET /test/books",
  break: "POST /test/database/down",
  repair: "POST /test/database/up",
};
/** Starting a shell and curl takes the other 10 ms. */
const asCommand = (request) => `sleep 0.04; curl -sf -X ${request.replace(" ", " localhost:$PORT")}`;
const BY_COMMANDS = {
  ...BY_REQUESTS,
  ...Object.fromEntries(["new_order", "probe", "invariant"].map((hook) => [hook, asCommand(BY_REQUESTS[hook])])),
};

/** BENCH_RELEASE names a built copy, which saves installing one. */
function releaseFolder() {
  if (process.env.BENCH_RELEASE) return process.env.BENCH_RELEASE;
  const cwd = join(scratch, RELEASE);
  mkdirSync(cwd);
  const input = execFileSync("git", ["archive", RELEASE], { cwd: inProject(""), maxBuffer: Infinity });
  execFileSync("tar", ["-x"], { cwd, input });
  execFileSync("npm", ["ci"], { cwd, stdio: "ignore" });
  return cwd;
}

let configs = 0;

function shopConfig(WAYS, hooks = BY_DATABASE) {
  const env = {
    WAYS,
    SLOW_MS: SLOW_MS[WAYS] ?? 0,
    BASE_URL: "${HOOKLADDER_URL}",
    API_KEY: "${HOOKLADDER_API_KEY}",
    SECRET: "${HOOKLADDER_SECRET}",
    DATABASE: "${HOOKLADDER_TMP}/shop.db",
  };
  const app = {
    start: `"${process.execPath}" "${inProject("test/apps/paced/server.js")}"`,
    env,
    webhook: "/webhook",
    ...hooks,
  };
  const path = join(scratch, `shop-${configs++}.json`);
  writeFileSync(path, JSON.stringify({ app }));
  return path;
}

async function secondsOf(main, config, expectedExitCode = 0) {
  const ms = await timed(async () => {
    const child = launch(process.execPath, [main, "test", "--json", "--config", config]);
    const printed = Buffer.concat(await child.stdout.toArray());
    const [code] = await child.exited;
    if (code !== expectedExitCode) throw new Error(`${readFileSync(config)}\nended with ${code}:\n${printed}`);
    secondsOf.starts = JSON.parse(printed).starts;
  });
  return ms / 1000;
}

/** From the line which says that the application is ready to the first finding. */
async function secondsToFirstFinding(config) {
  const child = launch("sh", ["-c", '"$@" 2>&1', "sh", process.execPath, MAIN, "test", "--config", config]);
  const seenAt = {};
  for await (const chunk of child.stdout)
    for (const words of ["is ready", "FAIL"]) if (chunk.includes(words)) seenAt[words] ??= performance.now();
  return (seenAt.FAIL - seenAt["is ready"]) / 1000;
}

export async function* verdict() {
  const release = releaseFolder();
  const releaseMain = join(release, "dist/hookladder.js");
  const row = (work, value, baseline, atMost, unit = "s") => ({ work, unit, value, baseline, atMost });

  const example = "examples/shop/hookladder.yaml";
  const [before, now] = await medians(
    ROUNDS,
    () => secondsOf(releaseMain, join(release, example)),
    () => secondsOf(MAIN, inProject(example)),
  );
  yield row("`test` on the example shop", now, ["the release", before], 0.5);
  yield row("Starts in that", secondsOf.starts, ["the limit", 6], 1, "starts");

  const [sound, faulty, first] = await medians(
    ROUNDS,
    () => secondsOf(MAIN, shopConfig("")),
    () => secondsOf(MAIN, shopConfig(BUGS), 1),
    () => secondsToFirstFinding(shopConfig(BUGS)),
  );
  yield row("With three bugs, one of them a lost payment", faulty, ["without them", sound], 1.5);
  yield row("From its being ready to the first finding", first, ["the limit", 3], 1);

  for (const [work, ways, hooks] of [
    ["One with shell hooks that take 50 ms", "", BY_COMMANDS],
    ["One that starts in 5 s", "slow-start", BY_REQUESTS],
    ["One whose worker polls every 3 s", "worker", BY_REQUESTS],
    ["One that answers in 2 s", "slow-answer", BY_REQUESTS],
  ]) {
    const baseline = ["the release", await secondsOf(releaseMain, shopConfig(ways, hooks))];
    yield row(work, await secondsOf(MAIN, shopConfig(ways, hooks)), baseline, 1 / 3);
    if (ways) yield row("The same, by `app.database`", await secondsOf(MAIN, shopConfig(ways)), baseline, 1 / 3);
  }
}
