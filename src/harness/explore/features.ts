// What a schedule may be made of, and what each of those things needs.

import { type Gateway, unpaidOutcomesOf, unpaidRules } from "../../gateways/gateway.ts";
import { badInput } from "../../shared/errors.ts";
import { spellingHint } from "../../shared/input/spelling.ts";
import { lacking, notTried } from "../audit/needs.ts";
import type { NotTried } from "../report/calls.ts";
import type { TestContext } from "../run/context.ts";
import type { Need } from "../verdict/record.ts";

/** What has been learned of the application, before the search. */
export interface Traits {
  remembers: boolean;
  /** Whether it asks the gateway's API when an event comes. */
  asksGateway: boolean;
  /** Whether it would know a payment that it has never been told of. */
  takesAnyPayment: boolean;
  /** Whether its usual payment can be refunded, and its handler is told of that. */
  hearsOfRefunds: boolean;
  hasSuccessPage: boolean;
  /** Why an outage would cost every schedule seconds, or do nothing at all. */
  outageLacks: Need | undefined;
}

interface Conditions {
  /** The audit's checks of the same thing. Skipping one of them leaves it out of the search too. */
  checks?: string[];
  /** False when neither the gateway nor the application could ever do it. */
  applies?(gateway: Gateway, traits: Traits): boolean | undefined;
  needs?: "start" | "break";
}

const tellsOfUnpaid = (gateway: Gateway) => unpaidOutcomesOf(gateway).length > 0;
const CRASH_CHECKS = ["crash-after-ack", "crash-mid-request", "duplicate-after-restart"];

const CONDITIONS = {
  lapses: { checks: ["not-paid"], applies: tellsOfUnpaid },
  "late-payments": {
    checks: ["not-paid", "event-order", "retry-after-deny"],
    applies: (gateway) =>
      unpaidOutcomesOf(gateway).some((outcome) => unpaidRules(gateway, outcome).thenPaid === "fail"),
  },
  methods: {
    checks: ["async-payment", "capture-then-settlement"],
    applies: ({ testing: { methods = [] } }) => methods.length > 1,
  },
  "second-attempts": {
    checks: ["not-paid", "event-order", "second-event"],
    applies: (gateway, traits) => tellsOfUnpaid(gateway) && traits.takesAnyPayment,
  },
  duplicates: { checks: ["duplicate", "concurrent-duplicate"] },
  "lost-acks": { checks: ["duplicate"] },
  resends: { checks: ["duplicate"] },
  "new-ids": { checks: ["duplicate", "second-event"], applies: ({ testing }) => testing.repeatsEvents },
  delays: {},
  overlaps: { checks: ["concurrent-duplicate", "parallel-orders"] },
  kills: { checks: CRASH_CHECKS, needs: "start" },
  restarts: { checks: CRASH_CHECKS, needs: "start" },
  outages: { checks: ["dependency-down"], needs: "break" },
  refunds: { checks: ["refund", "paid-after-refund"], applies: (_, traits) => traits.hearsOfRefunds },
  returns: { checks: ["return-unpaid", "return-race"], applies: (_, traits) => traits.hasSuccessPage },
  "api-faults": { checks: ["provider-down"], applies: (_, traits) => traits.asksGateway },
} satisfies Record<string, Conditions>;

export type Feature = keyof typeof CONDITIONS;
const ENTRIES = Object.entries(CONDITIONS) as [Feature, Conditions][];
const NAMES = ENTRIES.map(([name]) => name);

export function featuresNamed(given: string[]): Feature[] {
  const unknown = given.find((each) => !NAMES.some((name) => name === each));
  if (unknown !== undefined) throw badInput(`The search has no "${unknown}" to skip; ${spellingHint(unknown, NAMES)}`);
  return NAMES.filter((name) => given.includes(name));
}

export const featuresOfChecks = (ids: string[]): Feature[] =>
  ENTRIES.filter(([, { checks }]) => checks?.some((id) => ids.includes(id))).map(([name]) => name);

export function availableFeatures(context: TestContext, traits: Traits, skipped: Feature[]) {
  const usable: Feature[] = [];
  const untried: NotTried[] = [];
  for (const [name, { applies, needs, checks }] of ENTRIES) {
    if (skipped.includes(name) || (applies && !applies(context.gateway, traits))) continue;
    // It would only find that fault again, and stop there.
    const failed = checks?.find((id) => context.known.failed.has(id));
    if (failed) {
      untried.push({ id: name, needs: failed, how: `Fix ${failed} first.` });
      continue;
    }
    const [lacked] = lacking({ needs: needs && [needs] }, context);
    const unmet =
      lacked ?? (needs === "start" ? !traits.remembers && "storage" : needs === "break" && traits.outageLacks);
    if (unmet) untried.push(notTried(name, [unmet], context.settings));
    else usable.push(name);
  }
  return { usable, untried };
}
