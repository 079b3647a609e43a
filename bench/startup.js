import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { curlCommand } from "../dist/shared/curl.js";
import {
  inProject,
  launch,
  launchServer,
  MAIN,
  medians,
  newDatabase,
  scratch,
  serve,
  serveEndpoints,
  timed,
} from "./harness.js";

const ROUNDS = 15;

export async function untilFirstAnswer(start) {
  let server;
  const ms = await timed(async () => {
    server = await start();
    await server.health();
  });
  await server.stop();
  return ms;
}

async function wholeProcess(...args) {
  return timed(async () => {
    const [code] = await launch(process.execPath, args, "ignore").exited;
    if (code !== 0) throw new Error(`${args.join(" ")} exited with ${code}`);
  });
}

export async function startup(receiver) {
  const { sim } = await serveEndpoints(receiver.urls.slice(0, 1));
  await sim.pay();
  await sim.clock.advance("0s");
  const capture = join(scratch, "capture.txt");
  writeFileSync(capture, curlCommand(await sim.deliveries.request("dlv_1")));
  const { secret } = await sim.endpoints.secret("e0");
  const [fastify, served, scenario, node, pay, verify] = await medians(
    ROUNDS,
    () => untilFirstAnswer(() => launchServer([inProject("bench/bare-fastify.js")])),
    () => untilFirstAnswer(() => serve(newDatabase())),
    () => wholeProcess(MAIN, "run", inProject("scenarios/provider/rotation.yaml")),
    () => wholeProcess("-e", "0"),
    () => wholeProcess(MAIN, "pay", "--server", sim.url),
    () => wholeProcess(MAIN, "verify", capture, "--secret", secret),
  );
  await sim.stop();
  return [
    {
      work: "`serve`, to its first answer",
      unit: "ms",
      value: served,
      baseline: ["bare Fastify", fastify],
      atMost: 1.5,
    },
    {
      work: "A 33-hour scenario, whole process",
      unit: "ms",
      value: scenario,
      baseline: ["bare Fastify", fastify],
      atMost: 2.5,
    },
    { work: "`pay`, whole process", unit: "ms", value: pay, baseline: ["`node -e 0`", node], atMost: 3.5 },
    { work: "`verify`, whole process", unit: "ms", value: verify, baseline: ["`pay`", pay], atMost: 1 },
  ];
}
