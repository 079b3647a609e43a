// Plays a gateway's own part in the audit.

import type { Gateway } from "../../../gateways/gateway.ts";
import type { CheckCase, OwnCheck } from "../../../gateways/testing.ts";
import { type Fact, factOf, type Reading } from "../../verdict/judge.ts";
import type { Exchange } from "../../verdict/record.ts";
import type { Check } from "../check.ts";
import type { CheckRun } from "../check-run.ts";

async function playCase(check: CheckRun, { steps, severity, explainedBy }: CheckCase): Promise<void> {
  const [{ session }, { internals }] = [check, check.context];
  const order = await session.order();
  const paymentId = order.payment_id;
  const history: Fact[] = [];
  let readings: Reading[] = [];
  let last: Exchange | undefined;
  for (const { label, becomes, event, wanted = "accepted", forging, followsEffect } of steps) {
    if (becomes) await internals.holding.amend(paymentId, becomes);
    // What comes once it is fulfilled must not change it.
    if (followsEffect) readings = (await session.counting?.watcher.readFulfilled(order)) ?? [];
    if (readings.length === 0) history.push(factOf(internals.payment(paymentId).status));
    const made = internals.holding.make(paymentId, event);
    if (made)
      last = await check.send(
        label,
        wanted,
        { ...made, paymentId },
        { ...forging, explainedBy: forging && explainedBy },
      );
  }
  if (last) check.expectOrder(order, history, last, { severity, explainedBy, readings });
}

function changed(common: Check, { cases = [], ...own }: OwnCheck): Check {
  return {
    ...common,
    // A check that means nothing as it stands may still have the gateway's own cases.
    ...(cases.length > 0 && { notApplicable: false }),
    ...own,
    async run(check) {
      if (!common.notApplicable) await common.run(check);
      for (const each of cases) await playCase(check, each);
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
