import type { Hook } from "../../shared/config/app.ts";
import { messageOf } from "../../shared/errors.ts";
import { excerpt } from "../../shared/text.ts";
import { settingName } from "../app/settings.ts";
import type { Waiting } from "../waiting.ts";
import type { EffectWatcher } from "./effects.ts";
import type { ProbeDependencies } from "./probe.ts";

/** Time for books that are kept in the background to catch up. */
const LEAST_BALANCING_MS = 500;

type InvariantDependencies = ProbeDependencies & { waiting: Waiting; effects: EffectWatcher | undefined };

/** Why the user's invariant doesn't hold, if it doesn't. */
export async function imbalance(
  { settings, hooks, waiting, effects }: InvariantDependencies,
  withinMs?: number,
): Promise<string | undefined> {
  const [{ invariant }, name] = [settings.app, settingName(settings, "invariant")];
  if (!invariant) return undefined;
  async function ask(hook: Hook): Promise<string | undefined> {
    if (typeof hook !== "function") return (await hooks.run(name, hook)).failure;
    try {
      return (await hook()) === false ? `${name} gave false.` : undefined;
    } catch (error) {
      return `${name} threw: ${excerpt(messageOf(error))}`;
    }
  }
  let failure: string | undefined;
  await waiting.until(
    async () => {
      failure = await ask(invariant);
      return failure === undefined;
    },
    withinMs ?? Math.max(2 * (effects?.workMs ?? 0), LEAST_BALANCING_MS),
  );
  return failure;
}
