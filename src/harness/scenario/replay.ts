import { dirname, resolve } from "node:path";
import { HookladderError } from "../../shared/errors.ts";
import { valueAt } from "../../shared/paths.ts";
import { excerpt } from "../../shared/text.ts";
import { APP_ENDPOINT } from "../app/handlers.ts";
import { settingName } from "../app/settings.ts";
import type { Capture } from "../capture/capture.ts";
import { readCapture } from "../capture/read.ts";
import { replayCapture, requireReplayable } from "../capture/replay.ts";
import { judgeClaim, type Reading } from "../verdict/judge.ts";
import { doubtOf, fulfilled } from "./expect-effects.ts";
import type { Scenario } from "./load.ts";
import type { Judgement } from "./result.ts";
import type { Actions } from "./schema.ts";
import type { ScenarioState } from "./state.ts";

const capturePath = ({ file }: Scenario, { file: given }: Actions["replay"]) => resolve(dirname(file.path), given);

/** The first of these paths that holds text. */
const textAt = (payload: unknown, paths: readonly string[]) =>
  paths.map((path) => valueAt(payload, path)).find((value) => typeof value === "string") ?? "";

async function judgeEffectsOf(
  play: ScenarioState,
  capture: Capture,
  endpoint: string,
  { effects = 0, external_id }: Actions["replay"],
): Promise<Judgement> {
  const { context, gateway } = play;
  if (!context.effects || !context.handlers.has(endpoint))
    return {
      verdict: "skip",
      message: `Its effects need a real handler, and ${settingName(context.settings, "probe")}.`,
    };
  const [payload, { orderPaths }] = [gateway.format.decode(capture.body.toString()), gateway.shape];
  const order = {
    endpoint,
    external_id: external_id ?? textAt(payload, orderPaths),
    payment_id: textAt(payload, orderPaths.toReversed()),
  };
  const wrongIn = (reading: Reading | undefined) => reading && judgeClaim({ effects }, reading, undefined);
  const { readings, doubt } = await context.effects.observe([
    { ...order, isAwaited: (seen) => wrongIn(seen)?.kind === "lost" },
  ]);
  const found = wrongIn(readings[0]);
  if (found && found.kind !== "state")
    return {
      verdict: "fail",
      message: `The order "${excerpt(order.external_id)}" was ${fulfilled(found.count)}. effects: expected ${effects}, actual ${found.count}.`,
      expected: effects,
      actual: found.count,
    };
  return doubt ? { verdict: "skip", message: doubtOf(play, doubt) } : { verdict: "pass" };
}

/** Sends a capture, signed afresh with the endpoint's secret, and judges what comes of it. */
export async function replay(play: ScenarioState, given: Actions["replay"]): Promise<Judgement> {
  const { context, sim, endpoints } = play;
  const { id, name, url } = play.endpoint(
    given.endpoint ?? (endpoints.length === 1 ? endpoints[0]?.name : undefined) ?? APP_ENDPOINT,
  );
  const capture = await readCapture(capturePath(play.scenario, given), given.request);
  const { secret } = await sim.endpoints.secret(id);
  const answers = await replayCapture(play.gateway, capture, {
    url,
    secret,
    copies: given.copies ?? 1,
    transport: context.transport,
    signal: context.waiting.signal,
  });
  await play.quiesce();
  // Of copies at the same moment, one that is taken is enough.
  if (
    !answers.some(({ status, acknowledged }) => (given.answer === undefined ? acknowledged : status === given.answer))
  ) {
    const [expected, actual] = [given.answer ?? "an acknowledgement", answers[0]?.answer];
    return { verdict: "fail", message: `Got ${actual}\nExpected ${expected}.`, expected, actual };
  }
  return given.effects === undefined ? { verdict: "pass" } : judgeEffectsOf(play, capture, name, given);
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
