// The genuine event goes first, since all else rests on it.

import { SECOND_MS } from "../../shared/time.ts";
import { hasProbe, ownOrdersAdvice, probeSetting, settingName } from "../app/settings.ts";
import { catchAllCause } from "../run/catch-all.ts";
import type { OpenOrder } from "../run/orders.ts";
import { sendAndLearn } from "../run/starting.ts";
import { isTaken } from "../verdict/reply.ts";
import type { CheckRun } from "./check-run.ts";
import { genuine } from "./checks/accepting.ts";
import { causeOfSilence } from "./diagnosis/by-status.ts";
import { type Diagnosis, diagnoseRefusal, diagnoseSilence, diagnoseUnlearned } from "./diagnosis/diagnose.ts";
import type { Session } from "./session.ts";

export interface Opening {
  run: CheckRun;
  /** Why it failed. */
  cause?: string;
  /** Why nothing more can be sent. */
  halt?: string;
  /** Why counts can't be used. */
  uncounted?: string;
}

const REFUSES_ALL = "The genuine event didn't get through, and a handler that takes nothing proves nothing here.";
const GENUINE_FIRST = "A genuine event isn't fulfilled exactly once, so counts prove nothing. Fix that first.";

/** Sends it, and finds out why it doesn't work, if it doesn't. */
async function tryGenuine(
  session: Session,
  run: CheckRun,
): Promise<{ order: OpenOrder; diagnosis?: Diagnosis; isThrough: boolean }> {
  const { context, handler } = session;
  await genuine.run(run);
  const [record] = run.orders;
  if (!record) throw new Error("The genuine check made no order.");
  const [{ order }, { answer, logged }] = [record, record.after];
  if (!isTaken(answer))
    return { order, diagnosis: await diagnoseRefusal(session, answer, logged?.() ?? []), isThrough: false };
  const catchAll = await catchAllCause(context, handler, answer);
  const watcher = context.effects;
  if (catchAll && (await watcher?.unfulfilledAfter([order], Math.min(watcher.limitMs, 2 * SECOND_MS)))?.length !== 0)
    return { order, diagnosis: { cause: catchAll }, isThrough: false };
  if (context.learning?.failure?.isItsFault)
    return { order, diagnosis: await diagnoseUnlearned(session), isThrough: true };
  return { order, diagnosis: watcher && (await diagnoseSilence(session, watcher, order, answer)), isThrough: true };
}

async function learnIfBlind({ context, handler }: Session): Promise<void> {
  if (context.learning && !context.learning.probe.model) await sendAndLearn(context, handler);
}

async function startCounting(session: Session, order: OpenOrder): Promise<boolean> {
  const watcher = session.context.effects;
  const readings = (await watcher?.readFulfilled(order)) ?? [];
  if (!watcher || readings.length === 0) return false;
  watcher.notePaid(readings);
  session.counting = { watcher, genuine: order };
  session.context.sender.knowsPrimaryEvent = true;
  return true;
}

export async function openAudit(session: Session, begin: () => CheckRun): Promise<Opening> {
  const { context } = session;
  const [probe, newOrder] = [probeSetting(context.settings), settingName(context.settings, "new_order")];
  const noProbe = hasProbe(context.settings)
    ? GENUINE_FIRST
    : `Add ${probe}, and ${newOrder} if the application takes only its own orders.`;
  let run = begin();
  let { order, diagnosis, isThrough } = await tryGenuine(session, run);

  if (diagnosis?.isSound && diagnosis.working?.gateway) {
    context.internals.adapt(diagnosis.working.gateway);
    session.dropSpareOrders();
    await learnIfBlind(session);
    run = begin();
    run.note = diagnosis.cause;
    ({ order, diagnosis, isThrough } = await tryGenuine(session, run));
  }
  // A shop in the other mode is sound. Only one whose mode was given, or that chose it, has a fault.
  const isInOtherMode =
    diagnosis?.working &&
    diagnosis.working.mode !== session.handler.mode &&
    !context.settings.app.mode &&
    !order.isPending;
  if (diagnosis?.working && isInOtherMode && context.handlers.home) {
    context.handlers.mode = diagnosis.working.mode;
    context.handlers.home.mode = context.handlers.mode;
    session.adopt(diagnosis.working);
    await learnIfBlind(session);
    run = begin();
    run.note = `It takes ${context.handlers.mode} events, so those were sent.`;
    ({ order, diagnosis, isThrough } = await tryGenuine(session, run));
  }
  const failure = context.learning?.failure;
  if (!diagnosis && failure) {
    const [first] = run.exchanges;
    if (failure.isItsFault && first)
      return {
        run,
        cause: `${failure.what} ${causeOfSilence(session, order, first.answer)}`,
        uncounted: GENUINE_FIRST,
      };
    run.skipped = `It answered 2xx. ${failure.what}${ownOrdersAdvice(context.settings)}`;
    return { run, uncounted: "Nothing was learned of what a payment changes." };
  }
  if (!diagnosis) return (await startCounting(session, order)) ? { run } : { run, uncounted: noProbe };

  if (diagnosis.working) {
    session.adopt(diagnosis.working);
    const { order: working } = await sendAndLearn(context, session.handler);
    const uncounted = (await startCounting(session, working)) ? undefined : noProbe;
    return { run, cause: `${diagnosis.cause} The other checks were sent that way.`, uncounted };
  }
  if (!isThrough)
    return {
      run,
      cause: diagnosis.cause,
      halt: REFUSES_ALL,
      uncounted: hasProbe(context.settings) ? REFUSES_ALL : noProbe,
    };
  if (context.settings.app.new_order) return { run, cause: diagnosis.cause, uncounted: GENUINE_FIRST };
  const uncounted = `The probe saw no effect of a genuine event. If the application takes only its own orders, add ${newOrder}.`;
  run.skipped = `It answered 2xx. ${uncounted}`;
  return { run, uncounted };
}
