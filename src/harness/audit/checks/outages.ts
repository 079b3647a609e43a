// Something that the handler needs is away when the event comes.

import type { Gateway } from "../../../gateways/gateway.ts";
import { cannotRun } from "../../../shared/errors.ts";
import { SECOND_MS } from "../../../shared/time.ts";
import { whyGone } from "../../app/alive.ts";
import { settingName } from "../../app/settings.ts";
import type { OpenOrder } from "../../run/orders.ts";
import { effectsOf } from "../../verdict/judge.ts";
import type { Check } from "../check.ts";
import { type CheckRun, underStrain } from "../check-run.ts";
import type { Session } from "../session.ts";
import { earlierBy, LOCK_MS } from "./fairness.ts";

const REPAIR_MS = 30 * SECOND_MS;
/** A handler that is still waiting for the API by now has set itself no timeout worth waiting for. */
const HANG_MS = 10 * SECOND_MS;

const API_FAULTS = {
  "answers 503": { kind: "status" },
  "answers 429": { kind: "status", status: 429 },
  "cuts its connections": { kind: "refuse" },
  "doesn't answer": { kind: "timeout" },
} as const;

/** Long enough for work that is put off until after the answer to meet the outage too. */
export function outageMs({ context }: Session): number {
  const workMs = context.effects?.workMs ?? 0;
  return workMs + Math.min(workMs, SECOND_MS + workMs / 4) + 100;
}

/** A probe that fails has met the outage itself. */
export async function tookEffect({ context }: Session, order: OpenOrder, withinMs: number): Promise<boolean> {
  const look = async () => effectsOf(await context.effects?.probe.read(order)) > 0;
  return context.waiting.until(() => look().catch(() => false), withinMs);
}

export function warnOfDeaths({ context, violations }: CheckRun): void {
  const [death] = context.faults.supervisor.deaths.splice(0);
  if (death)
    violations.push({
      verdict: "warn",
      harm: "died",
      exchange: undefined,
      what: `The application died of ${death.cause}, and was started again.`,
      evidence: death.output.find((line) => /error|exception/i.test(line) && !/^\s*(?:throw|at) /.test(line))?.trim(),
      consequence: "Every request that is under way is lost with it, and nothing is served until it is back.",
      fix: "Catch the errors of work in the background, and listen for those of idle connections, as with pool.on('error').",
    });
}

/** Pays one order just before a break and one during it. The break goes on for `lastsMs` if that is acknowledged. */
async function payDuringBreak(check: CheckRun, lastsMs: number) {
  const { session, context } = check;
  const [queued, order] = [await session.order(), await session.order()];
  const [queuedEvent, event] = [await queued.settle(), await order.settle()];
  check.expectOrder(queued, ["paid"], await check.send("a paid event just before the break", "accepted", queuedEvent));
  await context.faults.outage.apply();
  const during = await check.send("a paid event during the break", "anything", event, {
    ...earlierBy(session.gateway, 1),
    ...underStrain,
    ...(context.faults.isOutageALock && { withinMs: LOCK_MS }),
  });
  const isUnaffected = during.answer.acknowledged && (await tookEffect(session, order, lastsMs));
  if (!during.answer.acknowledged && context.effects?.delayMs) await context.waiting.sleep(outageMs(session));
  await context.faults.heal();
  if (await whyGone(context, session.handler, { withinMs: REPAIR_MS })) {
    throw cannotRun(
      "handler_unreachable",
      `The handler wasn't listening after ${settingName(context.settings, "repair")}. If it needs longer, raise ${settingName(context.settings, "wait")}.`,
    );
  }
  check.expectOrder(order, ["paid"], await check.retry("the retry after the repair", event, during));
  return { order, during, isUnaffected };
}

export function outages(gateway: Gateway): Check[] {
  return [
    {
      id: "dependency-down",
      sends:
        "events just before and during a `break` of its database, and again after the `repair` if they were refused",
      sound: "has one effect: it neither acknowledges what it didn't store, nor takes the retry for a duplicate",
      consequence: "A payment that arrives while your database is down is lost for good.",
      fix: "Answer 5xx unless the event is stored. Mark its id as seen in the same transaction as the work, and retry work that fails.",
      needs: ["break", "probe"],
      disturbs: true,
      passesOnEffects: true,
      phase: "alone",
      async run(check) {
        const { session, context } = check;
        const { isOutageALock } = context.faults;
        const { order, during, isUnaffected } = await payDuringBreak(check, outageMs(session));
        const isKept = during.answer.acknowledged && !isUnaffected;
        context.known.keepsEventsInOutage = isKept;
        // Work that it has put off may only have waited for the lock, and has yet to meet its busy timeout.
        if (isOutageALock && isKept && (await tookEffect(session, order, outageMs(session))))
          await payDuringBreak(check, LOCK_MS);
        warnOfDeaths(check);
        if (isOutageALock && during.answer.error?.code === "timeout") check.lack("busy timeout");
        else if (isUnaffected && !context.settings.app.break) check.lack("relay");
        else if (isUnaffected)
          check.skipped = `It fulfilled the order during the break, so ${settingName(context.settings, "break")} broke nothing that it needs.`;
        check.note = during.answer.acknowledged
          ? "It kept the event through the break."
          : "It refused the event during the break, and took the retry.";
      },
    },
    {
      id: "provider-down",
      disturbs: true,
      followsFrom: ["wrong-secret"],
      sends:
        "a real event and a forgery while the gateway's API answers 503, answers 429, cuts its connections or hangs, and the real one again afterwards if it was refused",
      sound: "fulfils the real one in the end, and never the forgery",
      consequence: "While the gateway's API is down, payments are lost for good, or forgeries are believed.",
      fix: "When you can't ask the gateway, answer 5xx and leave the event unseen, or keep it and ask again later.",
      notApplicable: !gateway.api && `${gateway.title} has no payment API here.`,
      needs: ["probe"],
      isOptional: true,
      passesOnEffects: true,
      phase: "alone",
      async run(check) {
        const { session } = check;
        const { faults, traffic, known } = session.context;
        for (const [how, fault] of Object.entries(API_FAULTS)) {
          const [order, victim] = [await session.order(), await session.order()];
          const event = await order.settle();
          const callsBefore = traffic.apiCalls;
          await faults.api.apply(fault);
          const forged = { secrets: [gateway.signer.newSecret()] as const, withinMs: HANG_MS, ...underStrain };
          const [during, forgery] = await Promise.all([
            check.send(`a paid event while the API ${how}`, "anything", event, {
              withinMs: HANG_MS,
              ...earlierBy(gateway, 1),
              ...underStrain,
            }),
            check.send(`a forgery while the API ${how}`, "anything", victim.invent("succeeded"), forged),
          ]);
          const isFulfilled = during.answer.acknowledged && (await tookEffect(session, order, outageMs(session)));
          await faults.api.undo();
          await check.requireAlive();
          const last = await check.retry("the retry once the API was back", event, during);
          const hasAsked = traffic.apiCalls > callsBefore;
          check.note = hasAsked
            ? "It asked the gateway's API while that was down."
            : "It doesn't ask the gateway's API, so it fulfilled an order while that was down.";
          if (hasAsked || isFulfilled) known.asksGateway ||= hasAsked;
          if (isFulfilled && !hasAsked) return;
          check.expectOrder(victim, ["forged"], forgery);
          check.expectOrder(order, ["paid"], last);
          if (!hasAsked) return void Object.assign(check, { note: undefined });
        }
      },
    },
  ];
}
