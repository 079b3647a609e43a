import { fork, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { connect } from "../dist/control/client/connect.js";

export const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
export const MAIN = inProject("dist/hookladder.js");

export const scratch = mkdtempSync(join(tmpdir(), "hookladder-bench-"));
const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true });
});

let databases = 0;
export const newDatabase = () => join(scratch, `${databases++}.db`);

export function launch(program, args, stdout = "pipe") {
  const child = spawn(program, args, { cwd: scratch, stdio: ["ignore", stdout, "inherit"] });
  children.add(child);
  const exited = once(child, "exit").finally(() => children.delete(child));
  return Object.assign(child, { exited, stop: () => child.kill() && exited });
}

export async function launchServer(args) {
  const child = launch(process.execPath, args);
  const [text] = await Promise.race([
    once(child.stdout, "data"),
    child.exited.then(() => Promise.reject(new Error(`${args[0]} ended early`))),
  ]);
  child.stdout.resume();
  const [url] = /http:\/\/[\d.:]+/.exec(text);
  return { ...connect(url), pid: child.pid, stop: child.stop };
}

export const serve = (db, ...flags) =>
  launchServer([MAIN, "serve", "--port", "0", "--speed", "0", "--db", db, "--quiet", ...flags]);

export async function serveEndpoints(urls, ...flags) {
  const db = newDatabase();
  const sim = await serve(db, ...flags);
  const names = [];
  for (const url of urls) names.push((await sim.endpoints.add({ name: `e${names.length}`, url })).name);
  return { sim, names, db };
}

export function forkHelper(name) {
  const child = fork(inProject(`bench/${name}`));
  children.add(child);
  const heard = async () => (await once(child, "message"))[0];
  return { heard, ask: (message) => child.send(message) && heard() };
}

export async function startReceiver() {
  const { heard, ask } = forkHelper("receiver.js");
  return {
    ...(await heard()),
    /** Milliseconds from starting `work` until `count` requests have arrived and `work` has ended. */
    async timeArrivals(count, work) {
      await ask(count);
      return timed(() => Promise.all([heard(), work()]));
    },
  };
}

export async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Takes turns between the measurements, so that a noisy moment hits all alike. The first round is a warm-up. */
export async function medians(rounds, ...measurements) {
  const samples = measurements.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of measurements.entries()) {
      const value = await measure();
      if (round > 0) samples[index].push(value);
    }
  }
  return samples.map(median);
}

export const perSecond = (count, ms) => (count / ms) * 1000;

/** Holds `payments` for `names`, then gives the rate at which they arrive once released. `settles` also waits for their commits. */
export async function drainRate(sim, receiver, names, payments, settles = true) {
  for (const name of names) await sim.endpoints.disable(name);
  await sim.payBatch({ count: payments });
  const count = payments * names.length;
  const ms = await receiver.timeArrivals(count, async () => {
    await Promise.all(names.map((name) => sim.endpoints.enable(name)));
    if (settles) await sim.clock.advance("0s");
  });
  return perSecond(count, ms);
}

/** For a suite that names a real gateway. */
export function isIsolated(suite) {
  const isAlone = Object.keys(networkInterfaces()).join() === "lo";
  if (!isAlone) console.error(`The suite ${suite} is left out: it runs only through test/support/isolated.sh.`);
  return isAlone;
}
