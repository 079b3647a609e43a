import type { GatewayEvent } from "../../../gateways/event.ts";
import { DAY_MS, SECOND_MS } from "../../../shared/time.ts";
import { stopwatchMs } from "../../../shared/timers.ts";
import type { Handler } from "../../app/handlers.ts";
import { settingName } from "../../app/settings.ts";
import type { EffectWatcher } from "../../observe/effects.ts";
import { answerElsewhere, isSameAnswer } from "../../run/catch-all.ts";
import type { OpenOrder } from "../../run/orders.ts";
import type { Tampering } from "../../run/requests.ts";
import { sendAndLearn } from "../../run/starting.ts";
import { effectsOf, type Reading } from "../../verdict/judge.ts";
import { isPage, isTaken, type Reply } from "../../verdict/reply.ts";
import type { Session } from "../session.ts";
import { causeByStatus, causeOfSilence } from "./by-status.ts";
import { type Experiment, experimentsFor, formExperiments, skewed } from "./experiments.ts";

/** Why a genuine event doesn't work, and the handler as it has to be addressed for one to work, if that was found. */
export interface Diagnosis {
  cause: string;
  working?: Handler;
  isSound?: boolean;
}

/** An effect that hasn't come by now is worth some experiments, while the wait for it goes on. */
const FIRST_LOOK_MS = 2 * SECOND_MS;

const LONG_AGO_MS = 365 * DAY_MS;

const pay = async (order: OpenOrder) => ({ order, paid: await order.settle() });
type Paid = Awaited<ReturnType<typeof pay>>;

async function tryOut({ context, handler }: Session, experiment: Experiment, given?: Paid) {
  const working = { ...handler, ...experiment.change };
  const { order, paid } = given ?? (await pay(await context.orders.openOne(working)));
  const event = experiment.change.mode ? order.invent("succeeded", { mode: working.mode }) : paid;
  return { ...experiment, working, order, answer: (await context.sender.send(working, event)).answer };
}

/** A handler that answers 2xx to what it ignores, or doesn't verify, would make any experiment seem to work. */
async function takesAnyway({ context }: Session, { isAboutTime }: Experiment, working: Handler): Promise<boolean> {
  const event = (await context.orders.openOne(working, true)).invent("succeeded");
  const takes = async (tampering: Tampering) =>
    (await context.sender.send(working, event, tampering)).answer.acknowledged;
  if (await takes({ secrets: [(working.gateway ?? context.gateway).signer.newSecret()] })) return true;
  return Boolean(isAboutTime) && takes({ skewMs: -LONG_AGO_MS });
}

/** A guess that worked lies somewhere in the handler's window of time. Its clock is in the middle of that. */
async function centredClock({ context, gateway }: Session, guessed: Handler, event: GatewayEvent): Promise<Diagnosis> {
  const { skewMs = 0 } = guessed;
  const widthMs = 3 * (gateway.signer.traits.tolerance.behindMs ?? 0);
  async function edgeTowards(outside: number): Promise<number> {
    let inside = skewMs;
    while (Math.abs(outside - inside) > 2 * SECOND_MS) {
      const middle = (inside + outside) / 2;
      if (isTaken((await context.sender.send({ ...guessed, skewMs: middle }, event)).answer)) inside = middle;
      else outside = middle;
    }
    return inside;
  }
  const { cause, change } = skewed(
    Math.round(((await edgeTowards(skewMs - widthMs)) + (await edgeTowards(skewMs + widthMs))) / 2),
  );
  return { cause, working: { ...guessed, ...change } };
}

/** For a genuine event that was refused. */
export async function diagnoseRefusal(session: Session, answer: Reply, logged: string[]): Promise<Diagnosis> {
  const { context, handler } = session;
  const watcher = context.settings.app.new_order ? context.effects : undefined;
  const experiments =
    answer.error || answer.fatalError || answer.status === 429 ? [] : await experimentsFor(context, handler, answer);
  const shared = experiments.length > 0 ? await pay(await session.order()) : undefined;
  for (const experiment of experiments) {
    const { gateway, mode } = experiment.change;
    const tried = await tryOut(session, experiment, gateway || mode || experiment.mayBeIgnored ? undefined : shared);
    if (tried.answer.error) break;
    if (!isTaken(tried.answer)) continue;
    // A login page or a site's fallback answers 200 too.
    if (
      experiment.change.url &&
      (experiment.mayBeIgnored
        ? isPage(tried.answer.body)
        : isSameAnswer(tried.answer, await answerElsewhere(context, handler)))
    )
      continue;
    if (!experiment.change.url && !mode && (await takesAnyway(session, experiment, tried.working))) continue;
    if (experiment.isSweep && shared) return centredClock(session, tried.working, shared.paid);
    if (!experiment.mayBeIgnored) return tried;
    const lookMs = Math.min(FIRST_LOOK_MS, watcher?.limitMs ?? 0);
    if ((await watcher?.unfulfilledAfter([tried.order], lookMs))?.length === 0) return tried;
    if (watcher) continue;
    if (gateway) return tried;
    return {
      cause: `${await causeByStatus(session, answer, logged)}${mode ? ` It does answer 2xx to a ${mode} event; if it is a ${mode} application, say so with ${settingName(context.settings, "mode")}.` : ""}`,
    };
  }
  return { cause: await causeByStatus(session, answer, logged) };
}

/** For a genuine event that was acknowledged, and changed nothing that could be learned from. */
export async function diagnoseUnlearned(session: Session): Promise<Diagnosis | undefined> {
  const { context, handler } = session;
  for (const experiment of formExperiments(context.gateway)) {
    const working = { ...handler, ...experiment.change };
    await sendAndLearn(context, working, true);
    if (context.effects) return { ...experiment, working };
  }
  return undefined;
}

/** For a genuine event that was acknowledged. Undefined once it has taken effect. */
export async function diagnoseSilence(
  session: Session,
  watcher: EffectWatcher,
  order: OpenOrder,
  answer: Reply,
): Promise<Diagnosis | undefined> {
  const { context, handler } = session;
  const startedAt = stopwatchMs();
  const hasWorked = async (orders: OpenOrder[], withinMs: number) =>
    (await watcher.unfulfilledAfter(orders, withinMs)).length < orders.length;
  if (await hasWorked([order], Math.min(FIRST_LOOK_MS, watcher.limitMs))) return undefined;

  const tried: Awaited<ReturnType<typeof tryOut>>[] = [];
  for (const experiment of await experimentsFor(context, handler, answer)) {
    if (experiment.isSweep) continue;
    const outcome = await tryOut(session, experiment);
    if (isTaken(outcome.answer)) tried.push(outcome);
  }
  let readings: Reading[] = [];
  await context.waiting.until(
    async () => {
      readings = await watcher.readAll([order, ...tried.map((each) => each.order)]);
      return readings.some(effectsOf);
    },
    watcher.limitMs - (stopwatchMs() - startedAt),
  );
  const tookMs = stopwatchMs() - startedAt;
  const winner = tried.find((_, index) => effectsOf(readings[index + 1]));
  // A slow worker may only have taken the experiment first, so the genuine event gets as long again.
  if (!(await hasWorked([order], winner ? Math.min(tookMs, watcher.limitMs) : 0)))
    return winner ?? { cause: causeOfSilence(session, order, answer) };
  watcher.noteDelay(tookMs);
  return undefined;
}
