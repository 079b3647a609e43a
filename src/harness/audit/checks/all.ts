import type { Gateway } from "../../../gateways/gateway.ts";
import type { Check } from "../check.ts";
import { accepting, genuine } from "./accepting.ts";
import { fulfilling } from "./fulfilling.ts";
import { rejecting } from "./rejecting.ts";

export const checksFor = (gateway: Gateway): [genuine: Check, ...others: Check[]] => [
  genuine,
  ...accepting(gateway),
  ...rejecting(gateway),
  ...fulfilling(gateway),
];
