import type { Gateway } from "../../../gateways/gateway.ts";
import type { Check } from "../check.ts";
import { accepting, genuine } from "./accepting.ts";
import { connections } from "./connections.ts";
import { fulfilling } from "./fulfilling.ts";
import { outages } from "./outages.ts";
import { withOwnChecks } from "./own.ts";
import { rejecting } from "./rejecting.ts";
import { repeating } from "./repeating.ts";
import { restarts } from "./restarts.ts";

export const checksFor = (gateway: Gateway): [genuine: Check, ...others: Check[]] => [
  genuine,
  ...withOwnChecks(
    [
      ...accepting(gateway),
      ...rejecting(gateway),
      ...repeating(gateway),
      ...fulfilling(gateway),
      ...outages(gateway),
      ...connections(gateway),
      ...restarts(gateway),
    ],
    gateway,
  ),
];
