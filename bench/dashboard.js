// The dashboard in Chromium, over a full log and under a steady stream of payments.
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "../test/support/chromium.js";
import { median, perSecond, serveEndpoints, timed } from "./harness.js";

const STORED = 100_000;
const A_SECOND = 1000;
const BATCHES_A_SECOND = 10;
const MINUTE_MS = 60_000;

/** Gives the function that ends it, which gives the rate that was reached. */
function feed(sim, endpoints) {
  const [startedAt, count] = [performance.now(), A_SECOND / BATCHES_A_SECOND / endpoints];
  let [batches, isOver] = [0, false];
  const feeding = (async () => {
    while (!isOver) {
      await sim.payBatch({ count });
      await sleep(Math.max(0, startedAt + (++batches * 1000) / BATCHES_A_SECOND - performance.now()));
    }
    await sim.clock.advance("0s");
    return perSecond(batches * count * endpoints, performance.now() - startedAt);
  })();
  return () => {
    isOver = true;
    return feeding;
  };
}

export async function dashboard(receiver) {
  const { sim, names } = await serveEndpoints(receiver.urls);
  await sim.payBatch({ count: STORED / names.length });
  await sim.clock.advance("0s");
  const browser = await launchChromium();
  const page = await browser.newPage();
  await page.goto(sim.url);
  const devtools = await page.context().newCDPSession(page);
  const heapMb = async () => {
    const samples = [];
    while (samples.length < 11) {
      await sleep(1000);
      await devtools.send("HeapProfiler.collectGarbage");
      samples.push((await devtools.send("Runtime.getHeapUsage")).usedSize / 1e6);
    }
    // A ladder with planned attempts takes more room than a finished one.
    return Math.min(...samples);
  };

  const stop = feed(sim, names.length);
  await sleep(2 * MINUTE_MS);
  const early = await heapMb();
  await sleep(4 * MINUTE_MS);
  const late = await heapMb();
  const waits = [];
  for (let round = 0; round < 21; round++) {
    const name = names[round % names.length];
    const isShown = `[...document.querySelectorAll("tbody td:nth-child(2)")].every((cell) => cell.textContent === "${name}")`;
    waits.push(
      await timed(async () => {
        await page.getByLabel("Endpoint", { exact: true }).selectOption({ label: name });
        while (!(await page.evaluate(isShown))) await sleep(10);
      }),
    );
  }
  const rate = await stop();
  await Promise.all([browser.close(), sim.stop()]);
  return [
    { work: "Dashboard: deliveries arriving", unit: "/s", value: rate, baseline: ["offered", A_SECOND], atLeast: 0.98 },
    {
      work: "Dashboard: a filter, to its rows",
      unit: "ms",
      value: median(waits),
      baseline: ["the limit", 1000],
      atMost: 1,
    },
    {
      work: "Dashboard: heap after six minutes",
      unit: "MB",
      value: late,
      baseline: ["after two", early],
      atMost: 1.1,
    },
  ];
}
