import type { ActionHook } from "../../shared/config/app.ts";
import { messageOf } from "../../shared/errors.ts";
import { excerpt } from "../../shared/text.ts";
import type { Rig } from "../rig.ts";

/** Time for books that are kept in the background to catch up. */
const LEAST_BALANCING_MS = 500;

/** Why the user's invariant doesn't hold, if it doesn't. */
export async function imbalance(rig: Rig): Promise<string | undefined> {
  const { invariant } = rig.settings.app;
  const name = rig.named("invariant");
  if (!invariant) return undefined;
  async function ask(hook: ActionHook): Promise<string | undefined> {
    if (typeof hook === "string") return (await rig.hooks.run(name, hook)).failure;
    try {
      return (await hook()) === false ? `${name} gave false.` : undefined;
    } catch (error) {
      return `${name} threw: ${excerpt(messageOf(error))}`;
    }
  }
  let failure: string | undefined;
  await rig.waiting.until(
    async () => {
      failure = await ask(invariant);
      return failure === undefined;
    },
    Math.max(2 * (rig.effects?.workMs ?? 0), LEAST_BALANCING_MS),
  );
  return failure;
}
