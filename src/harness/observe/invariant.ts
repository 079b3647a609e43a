import type { Hook } from "../../shared/config/app.ts";
import { cannotRun, messageOf } from "../../shared/errors.ts";
import type { Tree } from "../../shared/paths.ts";
import { excerpt } from "../../shared/text.ts";
import { settingName } from "../app/settings.ts";
import type { Waiting } from "../waiting.ts";
import type { EffectWatcher } from "./effects.ts";
import type { ProbeDependencies } from "./probe.ts";

/** Time for books that are kept in the background to catch up. */
const LEAST_BALANCING_MS = 500;

type InvariantDependencies = Pick<ProbeDependencies, "settings" | "hooks"> & {
  waiting: Waiting;
  effects: EffectWatcher | undefined;
};

/** Anything but one true or false is refused, since a list of what is wrong would read as true. */
function whyNotTrue(name: string, rows: Tree[]): string | undefined {
  const values = rows.flatMap((row) => Object.values(row));
  const answer = values.length === 1 ? String(values[0]) : "";
  if (/^(?:true|1)$/.test(answer)) return undefined;
  if (/^(?:false|0)$/.test(answer)) return `${name} gave false.`;
  const gave = answer === "null" ? "null, as a sum of no rows is. Use coalesce" : "something else";
  throw cannotRun("command_output", `${name} has to give one value, true or false, and gave ${gave}.`);
}

/** Why the user's invariant doesn't hold, if it doesn't. */
export async function imbalance(
  { settings, hooks, waiting, effects }: InvariantDependencies,
  withinMs?: number,
): Promise<string | undefined> {
  const [{ invariant }, name] = [settings.app, settingName(settings, "invariant")];
  if (!invariant) return undefined;
  async function ask(hook: Hook): Promise<string | undefined> {
    if (typeof hook !== "function") {
      const { failure, rows } = await hooks.run(name, hook);
      return rows ? whyNotTrue(name, rows) : failure;
    }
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
