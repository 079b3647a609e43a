import type { Gateway } from "../../../gateways/gateway.ts";
import type { Check } from "../check.ts";
import { accepting, genuine } from "./accepting.ts";
import { afterwards } from "./afterwards.ts";
import { connections } from "./connections.ts";
import { fulfilling } from "./fulfilling.ts";
import { noSecret } from "./no-secret.ts";
import { nothingLost } from "./nothing-lost.ts";
import { ordering } from "./ordering.ts";
import { outages } from "./outages.ts";
import { withOwnChecks } from "./own.ts";
import { rejecting } from "./rejecting.ts";
import { repeating } from "./repeating.ts";
import { restarts } from "./restarts.ts";
import { returning } from "./returning.ts";

/** The weight is for those that have no reason of their own. */
const inGroup = (group: string, checks: Check[], weight?: string) =>
  checks.map((check) => ({ group, weight, ...check }));

const CRASHES = "crashes and restarts";
const FORGERIES = "forgeries";

export function checksFor(gateway: Gateway): Check[] {
  const isReal = `${gateway.title} can really send this.`;
  const isInevitable = "Sooner or later every application meets this.";
  const common = [
    ...inGroup("real events", [genuine]),
    ...inGroup("real events", accepting(gateway), isReal),
    ...inGroup(FORGERIES, rejecting(gateway), "Anyone can send this."),
    ...inGroup("repeats and races", repeating(gateway), isReal),
    ...inGroup("what buys an order", fulfilling(gateway), isReal),
    ...inGroup("after the payment", afterwards(gateway), isReal),
    ...inGroup("the checkout", [...returning(gateway), ...ordering(gateway)]),
    ...inGroup("outages", [...outages(gateway), ...connections(gateway)], isInevitable),
    ...inGroup(CRASHES, restarts(gateway), isInevitable),
    ...inGroup(FORGERIES, [noSecret(gateway)], isInevitable),
  ];
  return [
    ...inGroup(`${gateway.title}'s own ways`, withOwnChecks(common, gateway), isReal),
    ...inGroup(CRASHES, [nothingLost]),
  ];
}
