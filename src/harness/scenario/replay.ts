import { dirname, resolve } from "node:path";
import { HookladderError } from "../../shared/errors.ts";
import { valueAt } from "../../shared/paths.ts";
import { excerpt } from "../../shared/text.ts";
import type { Capture } from "../capture/capture.ts";
import { readCapture } from "../capture/read.ts";
import { replayCapture, requireReplayable } from "../capture/replay.ts";
import { APP_ENDPOINT } from "../rig.ts";
import { doubtOf, fulfilled } from "./expect-effects.ts";
import type { Scenario } from "./load.ts";
import type { Judgement } from "./result.ts";
import type { Actions } from "./schema.ts";
import type { Stage } from "./stage.ts";

const capturePath = ({ file }: Scenario, { file: given }: Actions["replay"]) => resolve(dirname(file.path), given);

/** The first of these paths that holds text. */
const textAt = (payload: unknown, paths: readonly string[]) =>
  paths.map((path) => valueAt(payload, path)).find((value) => typeof value === "string") ?? "";

async function judgeEffectsOf(
  stage: Stage,
  capture: Capture,
  endpoint: string,
  { effects = 0, external_id }: Actions["replay"],
): Promise<Judgement> {
  const { rig, gateway } = stage;
  if (!rig.effects || !rig.handlers.has(endpoint))
    return { verdict: "skip", message: `Its effects need a real handler, and ${rig.named("probe")}.` };
  const [payload, { orderPaths }] = [gateway.format.decode(capture.body.toString()), gateway.shape];
  const order = {
    endpoint,
    external_id: external_id ?? textAt(payload, orderPaths),
    payment_id: textAt(payload, orderPaths.toReversed()),
  };
  const {
    readings: [reading],
    doubt,
  } = await rig.effects.observe([{ ...order, isAwaited: (seen) => seen.effects < effects }]);
  const actual = reading?.effects ?? 0;
  if (actual !== effects)
    return {
      verdict: "fail",
      message: `The order "${excerpt(order.external_id)}" was ${fulfilled(actual)}. effects: expected ${effects}, actual ${actual}.`,
      expected: effects,
      actual,
    };
  return doubt ? { verdict: "skip", message: doubtOf(stage, doubt) } : { verdict: "pass" };
}

/** Sends a capture, signed afresh with the endpoint's secret, and judges what comes of it. */
export async function replay(stage: Stage, given: Actions["replay"]): Promise<Judgement> {
  const { rig, sim, endpoints } = stage;
  const { id, name, url } = stage.endpoint(
    given.endpoint ?? (endpoints.length === 1 ? endpoints[0]?.name : undefined) ?? APP_ENDPOINT,
  );
  const capture = await readCapture(capturePath(stage.scenario, given), given.request);
  const { secret } = await sim.endpoints.secret(id);
  const answers = await replayCapture(stage.gateway, capture, {
    url,
    secret,
    copies: given.copies ?? 1,
    transport: rig.transport,
    signal: rig.waiting.signal,
  });
  await stage.quiesce();
  // Of copies at the same moment, one that is taken is enough.
  if (
    !answers.some(({ status, acknowledged }) => (given.answer === undefined ? acknowledged : status === given.answer))
  ) {
    const [expected, actual] = [given.answer ?? "an acknowledgement", answers[0]?.answer];
    return { verdict: "fail", message: `Got ${actual}\nExpected ${expected}.`, expected, actual };
  }
  return given.effects === undefined ? { verdict: "pass" } : judgeEffectsOf(stage, capture, name, given);
}

/** Refuses, before anything is sent, a capture that can't be read. */
export async function requireCaptures(scenarios: Scenario[]): Promise<void> {
  for (const scenario of scenarios) {
    for (const { step, path } of scenario.placed) {
      if (!step.replay) continue;
      await readCapture(capturePath(scenario, step.replay), step.replay.request)
        .then(requireReplayable)
        .catch((error) => {
          throw error instanceof HookladderError
            ? scenario.file.refuse([{ path: [...path, "replay"], cause: error.message }])
            : error;
        });
    }
  }
}
