import { inProject, isIsolated, launch, MAIN, median, medians, timed } from "./harness.js";

const ROUNDS = 3;

async function testExample(name) {
  let result;
  const ms = await timed(async () => {
    const child = launch(process.execPath, [
      MAIN,
      "test",
      "--strict",
      "--json",
      "--config",
      inProject(`examples/${name}/hookladder.yaml`),
    ]);
    result = JSON.parse(Buffer.concat(await child.stdout.toArray()));
    await child.exited;
  });
  if (!result.ok) throw new Error(`examples/${name} failed its test.`);
  return { seconds: ms / 1000, asleep: result.asleep_ms / 1000, starting: result.starting_ms / 1000 };
}

/** The example service keeps Stripe's real host. */
export async function subscribers() {
  if (!isIsolated("subscribers")) return [];
  const secondsOf = (name) => async () => (await testExample(name)).seconds;
  const [service, shop] = await medians(ROUNDS, secondsOf("saas"), secondsOf("shop"));
  return [
    {
      work: "`test` on the example service",
      unit: "s",
      value: service,
      baseline: ["the example shop", shop],
      atMost: 1.5,
    },
  ];
}

export async function project() {
  const runs = [];
  while (runs.length < ROUNDS) runs.push(await testExample("shop"));
  const [seconds, asleep, starting] = ["seconds", "asleep", "starting"].map((key) =>
    median(runs.map((run) => run[key])),
  );
  return [
    {
      work: "`test` on the example shop, whole process",
      unit: "s",
      value: seconds,
      baseline: ["the limit", 30],
      atMost: 1,
    },
    {
      work: `Asleep in that, besides ${starting.toFixed(1)} s in which the shop was starting`,
      unit: "s",
      value: asleep,
      baseline: ["the whole", seconds],
      atMost: 0.33,
    },
  ];
}
