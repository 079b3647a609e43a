// The first requests to a handler, and starting the application afresh.

import { cannotRun } from "../../shared/errors.ts";
import { whyGone } from "../app/alive.ts";
import type { Handler } from "../app/handlers.ts";
import { sellsOnlySubscriptions } from "../app/settings.ts";
import type { Reply } from "../verdict/reply.ts";
import type { Parts, TestContext } from "./context.ts";
import type { HeldEvent, OpenOrder } from "./orders.ts";

/** A dev server may compile its route at the first request. */
const WARM_UP_DEADLINES = 3;
const COLD_SHARE_OF_DEADLINE = 0.5;

/** Sends a real event, unjudged, and waits for it patiently. */
export async function sendPatiently(
  { orders, sender, transport, pace }: Parts<"orders" | "sender" | "transport" | "pace">,
  handler: Handler,
  deadlines = WARM_UP_DEADLINES,
): Promise<{ order: OpenOrder; answer: Reply }> {
  const order = await orders.openOne(handler);
  const { answer } = await sender.send(handler, await order.settle(), {}, transport.deadlineMs * deadlines);
  pace.noteAnswer(answer);
  return { order, answer };
}

/** The same. If nothing has been learned of the application yet, that is done now. */
export async function sendAndLearn(
  context: TestContext,
  handler: Handler,
  isGuess = false,
): Promise<{ order: OpenOrder; answer: Reply }> {
  const { orders, sender, transport, learning, handlers } = context;
  if (!learning || handler.name !== handlers.home?.name) return sendPatiently(context, handler);
  const order = await orders.openOne(handler);
  const send = async (event: HeldEvent) =>
    (await sender.send(handler, event, {}, transport.deadlineMs * WARM_UP_DEADLINES)).answer;
  return { order, answer: await learning.beginWith({ ...handler, mode: order.mode }, order, send, isGuess) };
}

/** Once for each handler. It also shows which mode the application's orders are in. */
export async function warmUp(context: TestContext, handler: Handler) {
  const { handlers, app, transport, orders, sender, faults } = context;
  if (handlers.warmed.has(handler.url) || sellsOnlySubscriptions(context.settings)) return undefined;
  handlers.warmed.add(handler.url);
  const { order, answer } = await sendAndLearn(context, handler);
  const [{ error }, { home }] = [answer, handlers];
  // If its first answer is slow, it will be after every start.
  if (app && home && answer.durationMs > transport.deadlineMs * COLD_SHARE_OF_DEADLINE)
    app.afterStart = async () => {
      const event = (await orders.openOne(home, true)).invent("succeeded");
      await faults.kill.without(() =>
        sender.send(home, event, { signature: null }, transport.deadlineMs * WARM_UP_DEADLINES),
      );
    };
  handler.mode = order.mode;
  handlers.mode = order.mode;
  if (!error || error.code === "timeout" || error.code === "invalid_response") return { order, answer };
  if (error.code !== "connection_reset") throw cannotRun("handler_unreachable", error.message);
  const gone = await whyGone(context, handler, { wasCut: true });
  if (!gone) return { order, answer };
  const death = cannotRun("handler_unreachable", `At its first request, a real paid event, ${gone}.`);
  throw app?.withLastOutput(death) ?? death;
}

/** A restart after which it may have forgotten its orders. With `wipes`, its scratch folder is emptied too. */
export async function startAfresh(
  {
    settings,
    app,
    faults,
    environment,
    orders,
    learning,
  }: Parts<"settings" | "app" | "faults" | "environment" | "orders" | "learning">,
  { wipes }: { wipes: boolean },
): Promise<void> {
  if (!app) return;
  if (faults.outage.isApplied()) await faults.heal();
  async function restart(): Promise<void> {
    await app?.stop();
    // These run once, so what they have made has to stay.
    if (wipes && !settings.app.setup && !settings.app.seed) environment.removeScratch({ isRemade: true });
    orders.forget();
    await faults.heal();
  }
  await (learning && !wipes ? learning.ledger.acrossRestart(restart) : restart());
  if (wipes) await learning?.ledger.open();
}
