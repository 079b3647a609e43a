import type { Gateway } from "../../../gateways/gateway.ts";
import type { Check } from "../check.ts";
import { accepting, genuine } from "./accepting.ts";
import { afterwards } from "./afterwards.ts";
import { connections } from "./connections.ts";
import { fulfilling } from "./fulfilling.ts";
import { nothingLost } from "./nothing-lost.ts";
import { ordering } from "./ordering.ts";
import { outages } from "./outages.ts";
import { withOwnChecks } from "./own.ts";
import { rejecting } from "./rejecting.ts";
import { repeating } from "./repeating.ts";
import { restarts } from "./restarts.ts";
import { returning } from "./returning.ts";

/** For those that have no reason of their own. */
const weighed = (weight: string, checks: Check[]) => checks.map((check) => ({ weight, ...check }));

export function checksFor(gateway: Gateway): [genuine: Check, ...others: Check[]] {
  const isReal = `${gateway.title} can really send this.`;
  const common = [
    ...weighed(isReal, accepting(gateway)),
    ...weighed("Anyone can send this.", rejecting(gateway)),
    ...weighed(isReal, [...repeating(gateway), ...fulfilling(gateway), ...afterwards(gateway)]),
    ...returning(gateway),
    ...ordering(gateway),
    ...weighed("Sooner or later every application meets this.", [
      ...outages(gateway),
      ...connections(gateway),
      ...restarts(gateway),
    ]),
  ];
  return [genuine, ...weighed(isReal, withOwnChecks(common, gateway)), nothingLost];
}
