// Checks that need the relay, the mail sink or the services.

import type { Gateway } from "../../../gateways/gateway.ts";
import { counted, excerpt } from "../../../shared/text.ts";
import { hasServices } from "../../app/settings.ts";
import type { CutPlan } from "../../faults/database-cut.ts";
import { LOST_CONNECTION } from "../../faults/database-outage.ts";
import { isFulfilled } from "../../verdict/judge.ts";
import type { Check } from "../check.ts";
import { type CheckRun, underStrain } from "../check-run.ts";
import { earlierBy, retriesOf } from "./fairness.ts";
import { outageMs, tookEffect, warnOfDeaths } from "./outages.ts";

const MOST_ROUND_TRIPS = 40;
/** Long enough to hear a worker poll. */
const IDLE_MS = { least: 150, most: 5000 };
/** For a commit, or a job's last statement, that follows the effect. */
const AFTER_EFFECT_MS = 30;

/** Undefined when the delivery had no such round trip. False when the application never took the retry. */
async function cutAt(check: CheckRun, plan: CutPlan): Promise<boolean | undefined> {
  const { session, context } = check;
  const { faults, waiting, effects } = context;
  const order = await session.order();
  const event = await order.settle();
  await faults.cut.apply(plan);
  const first = await check.send("a paid event", "anything", event, {
    ...earlierBy(session.gateway, 1),
    ...underStrain,
  });
  const isOver = async () => faults.cut.made !== undefined || isFulfilled(await effects?.probe.read(order));
  if (first.answer.acknowledged) await waiting.until(isOver, effects?.limitMs ?? 0, 20);
  await waiting.until(async () => faults.cut.made !== undefined, AFTER_EFFECT_MS);
  await faults.cut.undo();
  const { made } = faults.cut;
  if (!made) return undefined;
  const statement = made.statement ? ` (${excerpt(made.statement, 70)})` : "";
  first.label = `a paid event, and cut the database's connection ${plan.when} round trip ${plan.roundTrip}${statement}`;
  await faults.supervisor.revive(LOST_CONNECTION, !first.answer.status || Boolean(effects?.delayMs));
  const revive = () => faults.supervisor.revive(LOST_CONNECTION, false);
  const last = await check.retry(`${first.label}; then its retry`, event, first, revive);
  check.expectOrder(order, ["paid"], last, { explainedBy: "duplicate" });
  return last.answer.acknowledged;
}

export function connections(gateway: Gateway): Check[] {
  const common: Partial<Check> = {
    needs: ["probe"],
    isOptional: true,
    passesOnEffects: true,
    phase: "alone",
    disturbs: true,
  };
  return [
    {
      ...common,
      id: "cut-database",
      sends:
        "an event for each round trip to its database, cuts the connection there, before and after the server has it, and retries",
      sound: "has each order whole, once",
      consequence:
        "A connection that drops at the wrong moment loses a payment, leaves it half done, or ships it twice.",
      fix: "Mark the event as seen and make all of its changes in one transaction. When that fails, answer 5xx, or have the worker take the job up again.",
      isWanted: ({ app }) => app.database !== undefined,
      whyNot: ({ environment: { relay, database } }) =>
        !relay &&
        (database?.address.kind === "sqlite"
          ? "A SQLite file has no connection to cut."
          : "It needs app.database on a server, and app.start."),
      async run(check) {
        const { faults, waiting, environment, effects, app } = check.context;
        if (!environment.relay?.roundTrips) return check.lack("relay");
        const idleMs = Math.min(IDLE_MS.least + 2 * (effects?.workMs ?? 0), IDLE_MS.most);
        await faults.cut.learnIdle(waiting.sleep(idleMs));
        let roundTrips = 0;
        let outcome: boolean | undefined = true;
        while (outcome && roundTrips < MOST_ROUND_TRIPS) {
          outcome = await cutAt(check, { roundTrip: roundTrips + 1, when: "before" });
          if (outcome) outcome = await cutAt(check, { roundTrip: ++roundTrips, when: "after" });
        }
        warnOfDeaths(check);
        // One that never connects again would fail every later check too.
        if (outcome === false) await app?.stop().then(() => faults.heal());
        if (outcome) check.unmet.push("fewer round trips");
        if (outcome === undefined && roundTrips === 0) return check.lack("relay");
        check.note = `Its connection was cut before and after each of ${counted(roundTrips, "round trip")}.`;
      },
    },
    {
      ...common,
      id: "service-down",
      sends: "an event while its mail server and its services refuse everything, and again if it was refused",
      sound: "still fulfils the order, once",
      consequence: `While a mail service is down, paid orders are held up and ${retriesOf(gateway)}, or are lost or shipped twice.`,
      fix: "Commit the order first. Send mail and call other services afterwards, and never let their failure change the answer.",
      isWanted: hasServices,
      whyNot: ({ settings }) =>
        !hasServices(settings) && `It needs app.services, or \${HOOKLADDER_SMTP_URL} under app.env.`,
      async run(check) {
        const { session, context } = check;
        const { faults, environment, waiting } = context;
        const order = await session.order();
        const event = await order.settle();
        const refusalsBefore = environment.outgoing.refusals;
        const wasCalled = async () => environment.outgoing.refusals > refusalsBefore;
        await faults.services.apply();
        const label = "a paid event while its services were down";
        let during = await check.send(label, "anything", event, { ...earlierBy(gateway, 2), ...underStrain });
        await waiting.until(wasCalled, outageMs(session));
        await faults.supervisor.revive("a service's refusal");
        if (!during.answer.acknowledged)
          during = await check.send(`${label}, twice`, "anything", event, {
            label: `${label}, again`,
            ...earlierBy(gateway, 1),
            ...underStrain,
          });
        const isHeldUp = !during.answer.acknowledged && !(await tookEffect(session, order, outageMs(session)));
        await faults.services.undo();
        await faults.supervisor.revive("a service's refusal", !during.answer.status);
        check.expectOrder(order, ["paid"], await check.retry(`${label}, and again afterwards`, event, during));
        if (isHeldUp)
          check.violations.push({
            verdict: "fail",
            harm: "refused",
            exchange: during,
            what: "it refused the event, and fulfilled nothing until they were back",
          });
        warnOfDeaths(check);
        check.note = (await wasCalled()) ? "Its services refused it." : "A payment calls none of its services.";
      },
    },
  ];
}
