import type { Check } from "../check.ts";
import { ACCEPTING, genuine } from "./accepting.ts";
import { FULFILLING } from "./fulfilling.ts";
import { REJECTING } from "./rejecting.ts";

export const CHECKS: Check[] = [genuine, ...ACCEPTING, ...REJECTING, ...FULFILLING];
