// The parts that the audit, scenarios and the search share. Each function takes only those that it needs.

import type { Gateway } from "../../gateways/gateway.ts";
import type { SimulatorInternals } from "../../internals.ts";
import type { Probed } from "../../shared/config/app.ts";
import type { Simulator } from "../../simulator.ts";
import { Application } from "../app/application.ts";
import type { AppDependencies } from "../app/environment.ts";
import { Hooks } from "../app/hooks.ts";
import { sellsOnlySubscriptions } from "../app/settings.ts";
import { createFaults, type Faults } from "../faults/faults.ts";
import { EffectWatcher } from "../observe/effects.ts";
import { Ledger } from "../observe/learned/ledger.ts";
import { Patience } from "../observe/patience.ts";
import type { Probe } from "../observe/probe.ts";
import { createProbes } from "../observe/probes.ts";
import type { Calls } from "../report/calls.ts";
import type { Harm } from "../verdict/harm.ts";
import { Learning } from "./learning.ts";
import { Orders } from "./orders.ts";
import { Pace } from "./pace.ts";
import { EventSender } from "./sender.ts";
import type { Traffic } from "./traffic.ts";

export interface TestContext extends AppDependencies {
  sim: Simulator;
  internals: SimulatorInternals;
  /** As the application sees it, once that has made a payment. */
  readonly gateway: Gateway;
  /** Set when Hookladder starts the application. */
  app: Application | undefined;
  hooks: Hooks;
  faults: Faults;
  /** Undefined without a probe that can see. */
  readonly effects: EffectWatcher | undefined;
  /** Set when effects are learned from the database, the mail or the services. */
  learning: Learning | undefined;
  /** In a few lines, once the first have been played. */
  learnedOfSubscribers: string[];
  orders: Orders;
  sender: EventSender;
  traffic: Traffic;
  pace: Pace;
  known: Known;
}

/** What one part of a run has found out, so that a later part needn't. */
interface Known {
  /** Whether the application still has its orders after a restart. */
  remembers?: boolean;
  /** Whether it acknowledges an event during a break, and does the work afterwards. */
  keepsEventsInOutage?: boolean;
  /** Whether it calls the gateway's API because of an event. */
  asksGateway?: boolean;
  /** The checks that have failed, each with its harm. */
  failed: Map<string, Harm | undefined>;
}

export type Parts<Name extends keyof TestContext> = Pick<TestContext, Name>;

/** What the application has called so far. */
export function callsOf(
  context: Parts<"traffic" | "environment"> & Partial<Parts<"faults" | "learning" | "learnedOfSubscribers">>,
): Calls {
  const { traffic, environment, faults, learning, learnedOfSubscribers: ofSubscribers = [] } = context;
  const deaths = (faults?.supervisor.deaths ?? []).map(
    ({ cause }) => `The application died of ${cause}, and was started again.`,
  );
  return {
    unsimulated: traffic.unsimulated,
    other_hosts: environment.interception?.otherHosts() ?? [],
    warnings: [...(environment.interception?.warnings ?? []), ...new Set(deaths), ...(learning?.warnings ?? [])],
    ...((learning || ofSubscribers.length > 0) && { learned: [...(learning?.summary ?? []), ...ofSubscribers] }),
  };
}

function createWatcher(
  probe: Probe,
  parts: Parts<"handlers" | "waiting" | "orders" | "sender" | "faults" | "app">,
  patience: Patience,
) {
  const { handlers, waiting, orders, sender, faults, app } = parts;
  const watcher = new EffectWatcher(probe, patience, waiting, sendSentinel, () => app?.starts);

  async function sendSentinel(endpoint: string): Promise<Probed | undefined> {
    const handler = handlers.get(endpoint);
    if (!handler) return undefined;
    const order = await orders.openOne(handler);
    await watcher.spotCheckUnfulfilled([order]);
    const event = await order.settle();
    const label = "a later genuine payment, to see that the application has caught up";
    for (const secret of [handler.secret, ...handler.formerSecrets]) {
      // It is no part of a scenario, so it must not set off a crash that is waiting for the next delivery.
      const { answer } = await faults.kill.without(() => sender.sendWhole({ ...handler, secret }, event, label));
      if (answer.acknowledged) return order;
    }
    return undefined;
  }
  return watcher;
}

/** It starts nothing. */
export function createContext(base: AppDependencies & Parts<"sim" | "internals" | "traffic">): TestContext {
  const { settings, handlers, internals } = base;
  const { start } = settings.app;
  const app = start && handlers.home ? new Application(start, handlers.home.url, base) : undefined;
  const hooks = new Hooks({ ...base, app });
  const faults = createFaults({ ...base, app, hooks });
  const observing = { ...base, hooks, disturbances: faults.disturbances, ends: () => app?.ends ?? 0 };
  const { probe, learned } = sellsOnlySubscriptions(settings) ? {} : createProbes(observing);
  const parts = {
    ...base,
    app,
    hooks,
    faults,
    orders: new Orders({ ...base, hooks }, (paymentId) => learned?.noteMade(paymentId)),
    sender: new EventSender({ ...base, app }),
  };
  const patience = new Patience(settings.app, async () => context.learning?.hasUnfinishedJobs());
  const watcher = probe && createWatcher(probe, parts, patience);
  const context: TestContext = {
    ...parts,
    pace: new Pace(),
    known: { failed: new Map() },
    learning: undefined,
    learnedOfSubscribers: [],
    get effects() {
      return probe?.canSee ? watcher : undefined;
    },
    get gateway() {
      return internals.gateway();
    },
  };
  context.learning =
    learned && new Learning(context, learned, new Ledger(learned, observing), (ms) => watcher?.noteDelay(ms));
  return context;
}
