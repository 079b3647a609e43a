// The genuine event goes first, since all else rests on it.

import { SECOND_MS } from "../../shared/time.ts";
import { catchAllCause } from "../app/catch-all.ts";
import type { OpenOrder } from "../app/open-order.ts";
import { isTaken } from "../app/requests.ts";
import { genuine } from "./checks/accepting.ts";
import type { Diagnosis } from "./diagnosis/diagnose.ts";
import { diagnoseRefusal, diagnoseSilence } from "./diagnosis/diagnose.ts";
import type { Session } from "./session.ts";
import type { EffectRule, Trial } from "./trial.ts";

export interface Opening {
  trial: Trial;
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
  trial: Trial,
): Promise<{ rule: EffectRule; diagnosis?: Diagnosis; isThrough: boolean }> {
  const { rig, handler } = session;
  await genuine.run(trial);
  const [rule] = trial.effectRules;
  if (!rule) throw new Error("The genuine check made no order.");
  const {
    order,
    after: { answer },
  } = rule;
  if (!isTaken(answer)) return { rule, diagnosis: await diagnoseRefusal(session, answer), isThrough: false };
  const catchAll = await catchAllCause(rig, handler, answer);
  const watcher = rig.effects;
  if (catchAll && (await watcher?.unfulfilledAfter([order], Math.min(watcher.limitMs, 2 * SECOND_MS)))?.length !== 0)
    return { rule, diagnosis: { cause: catchAll }, isThrough: false };
  return { rule, diagnosis: watcher && (await diagnoseSilence(session, watcher, order, answer)), isThrough: true };
}

async function startCounting(session: Session, order: OpenOrder): Promise<boolean> {
  const watcher = session.rig.effects;
  if (!watcher || (await watcher.unfulfilledAfter([order])).length > 0) return false;
  watcher.notePaid(await watcher.probe.readAll([order]));
  session.counting = { watcher, genuine: order };
  session.rig.courier.knowsPrimaryEvent = true;
  return true;
}

export async function openAudit(session: Session, begin: () => Trial): Promise<Opening> {
  const { rig } = session;
  const [probe, newOrder] = [rig.named("probe"), rig.named("new_order")];
  const noProbe = `Add ${probe}, and ${newOrder} if the application takes only its own orders.`;
  let trial = begin();
  let { rule, diagnosis, isThrough } = await tryGenuine(session, trial);

  if (diagnosis?.isSound && diagnosis.working?.gateway) {
    rig.internals.adapt(diagnosis.working.gateway);
    session.dropSpareOrders();
    trial = begin();
    trial.note = diagnosis.cause;
    ({ rule, diagnosis, isThrough } = await tryGenuine(session, trial));
  }
  // A shop in the other mode is sound. Only one whose mode was given, or that chose it, has a fault.
  const isInOtherMode =
    diagnosis?.working &&
    diagnosis.working.mode !== session.handler.mode &&
    !rig.settings.app.mode &&
    !rule.order.isPending;
  if (diagnosis?.working && isInOtherMode && rig.home) {
    rig.mode = diagnosis.working.mode;
    rig.home.mode = rig.mode;
    session.adopt(diagnosis.working);
    trial = begin();
    trial.note = `It takes ${rig.mode} events, so those were sent.`;
    ({ rule, diagnosis, isThrough } = await tryGenuine(session, trial));
  }
  if (!diagnosis) return (await startCounting(session, rule.order)) ? { trial } : { trial, uncounted: noProbe };

  if (diagnosis.working) {
    session.adopt(diagnosis.working);
    const { order } = await rig.sendPatiently(session.handler);
    const uncounted = (await startCounting(session, order)) ? undefined : rig.effects ? GENUINE_FIRST : noProbe;
    return { trial, cause: `${diagnosis.cause} The other checks were sent that way.`, uncounted };
  }
  if (!isThrough)
    return { trial, cause: diagnosis.cause, halt: REFUSES_ALL, uncounted: rig.effects ? REFUSES_ALL : noProbe };
  if (rig.settings.app.new_order) return { trial, cause: diagnosis.cause, uncounted: GENUINE_FIRST };
  const uncounted = `The probe saw no effect of a genuine event. If the application takes only its own orders, add ${newOrder}.`;
  trial.skipped = `It answered 2xx. ${uncounted}`;
  return { trial, uncounted };
}
