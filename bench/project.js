import { inProject, launch, MAIN, median, timed } from "./harness.js";

const ROUNDS = 3;

async function testExampleShop() {
  let result;
  const ms = await timed(async () => {
    const child = launch(process.execPath, [
      MAIN,
      "test",
      "--strict",
      "--json",
      "--config",
      inProject("examples/shop/hookladder.yaml"),
    ]);
    result = JSON.parse(Buffer.concat(await child.stdout.toArray()));
    await child.exited;
  });
  if (!result.ok) throw new Error("The example shop failed its test.");
  return { seconds: ms / 1000, asleep: result.asleep_ms / 1000, starting: result.starting_ms / 1000 };
}

export async function project() {
  const runs = [];
  while (runs.length < ROUNDS) runs.push(await testExampleShop());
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
