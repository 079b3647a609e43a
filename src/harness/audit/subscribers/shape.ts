// Whether a finding comes from reading a field where the other shape of the API has it.

import { subscriptionsOf } from "../../run/subscribers/signing-up.ts";
import type { Trials } from "../../run/subscribers/trials.ts";
import type { Found } from "./check.ts";

export interface ShapeCause {
  what: string;
  fix: string;
}

/** Plays the history again: as it was, with every moved field in both places, and with all but one. */
export async function shapeCause(trials: Trials, { outcome, kind, isMended }: Found): Promise<ShapeCause | undefined> {
  const { movedFields, version } = subscriptionsOf(trials.context).testing;
  const { history, like, terms } = outcome;
  const names = movedFields.map(({ name }) => name);
  const mendedBy = async (choices: string[][]) =>
    (await trials.play(choices.map((borrows) => ({ history, like, terms: { ...terms, borrows } })))).map(
      (again) => !again.subscriber.missed && (isMended?.(again) ?? again.flaw?.kind !== kind),
    );
  const [byNothing, byAll] = await mendedBy([[], names]);
  if (byNothing || !byAll) return undefined;
  const withoutEach = await mendedBy(names.map((name) => names.filter((other) => other !== name)));
  const needed = movedFields.filter((_, index) => !withoutEach[index]);
  // With several that would each do, any of them may be the one.
  const moved = needed.length > 0 ? needed : movedFields;
  return {
    what: `It passes when objects also have ${needed.length > 0 ? needed.map(({ name }) => name).join(" and ") : "the moved fields"} as the other shape of the API has it.`,
    fix: `${moved.map(({ move }) => move).join(" ")} Read it where your version has it. Events here have the version ${version}: if your endpoint has another, set gateway_options.api_version. A call has the version of the SDK that makes it.`,
  };
}
