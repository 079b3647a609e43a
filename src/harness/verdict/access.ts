// What a subscriber is owed, and whether that is what the application gave.

import { excerpt } from "../../shared/text.ts";
import { DAY_MS } from "../../shared/time.ts";

/** Grace after the end is the application's policy. That none is longer than this is our guess. */
export const GRACE_MS = 35 * DAY_MS;
/** After a cancel in the middle of a period. It is shorter, so that a monthly period is still running. */
export const GRACE_IN_PERIOD_MS = 21 * DAY_MS;

/** By the name of what is counted. */
export type Counts = Record<string, number>;

export interface Access {
  access: boolean;
  plan?: string;
  counts: Counts;
  /** The answer, when it was a server's error. */
  trouble?: string;
}

/** One subscription at the gateway, at the judged moment. */
export interface Standing {
  isLive: boolean;
  /** Whatever the application does with it is right: it is being retried, say, or is free. */
  isOpen: boolean;
  price: string | undefined;
  /** Undefined if it never gave access. */
  end: { at: number; isInPeriod: boolean } | undefined;
}

export interface Owed {
  /** Undefined where that is the application's policy. */
  access: boolean | undefined;
  plan?: string;
  least?: Counts;
  most?: Counts;
}

export type FlawKind = "locked-out" | "free-access" | "wrong-plan" | "too-many" | "too-few";

export interface Flaw {
  kind: FlawKind;
  /** One or more sentences. */
  what: string;
}

export function accessOwed(standings: Standing[], now: number): boolean | undefined {
  if (standings.some(({ isLive, isOpen }) => isLive && !isOpen)) return true;
  const isInGrace = ({ end }: Standing) => end && now - end.at < (end.isInPeriod ? GRACE_IN_PERIOD_MS : GRACE_MS);
  return standings.some((each) => each.isOpen || isInGrace(each)) ? undefined : false;
}

function countFlaw({ least = {}, most = {} }: Owed, { counts }: Access): Flaw | undefined {
  for (const name of Object.keys({ ...least, ...most })) {
    const [count = 0, low = -Infinity, high = Infinity] = [counts[name], least[name], most[name]];
    if (count > high)
      return { kind: "too-many", what: `${name} is ${count}, and ${low === high ? "" : "at most "}${high} is owed.` };
    if (count < low)
      return { kind: "too-few", what: `${name} is ${count}, and ${low === high ? "" : "at least "}${low} is owed.` };
  }
  return undefined;
}

export function judgeAccess(owed: Owed, seen: Access): Flaw | undefined {
  const { access, plan, trouble } = seen;
  if (owed.access && !access) return { kind: "locked-out", what: trouble ? `No access: ${trouble}` : "No access." };
  if (owed.access === false && access) return { kind: "free-access", what: "Has access." };
  if (access && owed.plan !== undefined && plan !== owed.plan)
    return {
      kind: "wrong-plan",
      what: `The plan is ${plan === undefined ? "missing" : `"${excerpt(plan)}"`}, and should be "${excerpt(owed.plan)}".`,
    };
  return trouble ? undefined : countFlaw(owed, seen);
}
