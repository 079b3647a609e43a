// Plays a gateway's own part in the audit.

import type { Gateway } from "../../../gateways/gateway.ts";
import type { CheckCase, OwnCheck } from "../../../gateways/testing.ts";
import type { Check } from "../check.ts";
import type { Exchange, Trial } from "../trial.ts";

async function tell(trial: Trial, { steps, severity, explainedBy }: CheckCase): Promise<void> {
  const { session } = trial;
  const { internals } = session.rig;
  const order = await session.order();
  let last: Exchange | undefined;
  let wasFulfilled: boolean | undefined;
  for (const { label, becomes, event, wanted = "accepted", forging, followsEffect } of steps) {
    if (becomes) await internals.holding.amend(order.payment_id, becomes);
    if (followsEffect) wasFulfilled = (await session.counting?.watcher.unfulfilledAfter([order]))?.length === 0;
    const made = internals.holding.make(order.payment_id, event);
    if (made)
      last = await trial.send(
        label,
        wanted,
        { ...made, paymentId: order.payment_id },
        { ...forging, explainedBy: forging && explainedBy },
      );
  }
  // An order that was paid after other news may rightly have a state of its own.
  const leftState = steps.length > 1 && !wasFulfilled ? "" : undefined;
  const effects = internals.payment(order.payment_id).status === "succeeded" ? 1 : 0;
  if (last) trial.expectEffects(order, effects, last, { severity, explainedBy, wasFulfilled, leftState });
}

function changed(common: Check, { cases = [], ...own }: OwnCheck): Check {
  return {
    ...common,
    // A check that means nothing as it stands may still have the gateway's own cases.
    ...(cases.length > 0 && { notApplicable: false }),
    ...own,
    async run(trial) {
      if (!common.notApplicable) await common.run(trial);
      for (const story of cases) await tell(trial, story);
    },
  };
}

export function withOwnChecks(common: Check[], { testing: { checks = [] } }: Gateway): Check[] {
  const blank = (id: string): Check => ({
    id,
    sends: "",
    sound: "",
    consequence: "",
    fix: "",
    needs: ["probe"],
    isOptional: true,
    passesOnEffects: true,
    run: async () => {},
  });
  const added = checks.filter(({ id }) => !common.some((check) => check.id === id)).map(({ id }) => blank(id));
  return [...common, ...added].map((check) => {
    const own = checks.find(({ id }) => id === check.id);
    return own ? changed(check, own) : check;
  });
}
