import { inProject, isIsolated, launch, MAIN, medians, timed } from "./harness.js";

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
  return ms / 1000;
}

/** The example service keeps Stripe's real host. */
export async function subscribers() {
  if (!isIsolated("subscribers")) return [];
  const secondsOf = (name) => () => testExample(name);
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
