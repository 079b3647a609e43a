import { badInput, notFound } from "../../shared/errors.ts";
import { exactDuration, MINUTE_MS } from "../../shared/time.ts";
import { waitForHandler } from "../app/alive.ts";
import { APP_ENDPOINT } from "../app/handlers.ts";
import { outputOf } from "../app/shell.ts";
import { comeBack, dispute, refund } from "./afterwards.ts";
import { heal } from "./heal.ts";
import { create, pay, settle } from "./paying.ts";
import type { Actions, Step } from "./schema.ts";
import type { ScenarioState } from "./state.ts";
import { subscriptionSteps } from "./subscribing.ts";

type Doable = Exclude<
  keyof Actions,
  "expect" | "expect_subscription" | "subscriber" | "check" | "reconcile" | "replay"
>;

const PERFORMERS: { [Name in Doable]: (play: ScenarioState, given: Actions[Name], step: Step) => Promise<unknown> } = {
  add: (play, { name, ...spec }) => play.addEndpoint(name, spec),
  give_url: (play, name) => play.sim.endpoints.update(play.endpoint(name).id, { url: play.endpoint(name).url }),
  disable: (play, name) => play.sim.endpoints.disable(play.endpoint(name).id),
  enable: (play, name) => play.sim.endpoints.enable(play.endpoint(name).id),
  remove: (play, name) => play.sim.endpoints.remove(play.endpoint(name).id),
  ping: (play, name) => play.sim.endpoints.ping(play.endpoint(name).id),

  ...subscriptionSteps,
  advance: ({ sim }, { months, ms }) => sim.clock.advance(`${months}mo ${exactDuration(ms)}`),
  next: ({ sim }) => sim.clock.next(),
  drain: ({ sim }) => sim.clock.drain(),
  speed: ({ sim }, speed) => sim.clock.setSpeed(speed),
  async reset({ sim, made, context }) {
    made.length = 0;
    await context.learning?.ledger.carryOver();
    return sim.reset();
  },
  api_fault: ({ context }, { for: lastsMs, ...fault }) =>
    context.faults.api.apply({ ...fault, ...(lastsMs && { for: exactDuration(lastsMs) }) }),
  clear_api_fault: ({ context }) => context.faults.api.undo(),
  account: ({ sim }, changes) => sim.account.update(changes),
  next_refund: ({ sim }, answer) => sim.refunds.next(answer),
  cancel: (play, { payment }) => play.sim.payments.cancel(play.payment(payment).payment_id),
  kill: ({ context }) => context.faults.kill.apply(),
  stop: async ({ context }) => context.app?.stop(),
  start: async ({ context }, { env }) => context.app?.start({ env }),
  break: ({ context }) => context.faults.outage.apply(),
  repair: ({ context }) => context.faults.outage.undo(),
  heal,
  pay,
  create,
  settle,
  refund,
  dispute,
  return: comeBack,

  async restart({ context }, { env }) {
    await context.app?.stop();
    await context.app?.start({ env });
  },

  clear_fault(play, name) {
    if (name === APP_ENDPOINT) play.context.faults.kill.arm(undefined);
    return play.sim.faults.clear(play.endpoint(name).id);
  },

  async update(play, { endpoint, ...changes }) {
    const added = play.endpoint(endpoint);
    const { mode } = await play.sim.endpoints.update(added.id, changes);
    if (!changes.url) return;
    const { secret } = await play.sim.endpoints.secret(added.id);
    play.context.handlers.set(endpoint, {
      name: endpoint,
      url: changes.url,
      mode,
      secret,
      formerSecrets: [added.firstSecret],
    });
    // The built-in receiver no longer sees what is sent, so its count would be a false one.
    Object.assign(added, { url: changes.url, builtIn: undefined });
  },

  async rotate(play, { endpoint, secret, back }) {
    const { id, firstSecret, builtIn } = play.endpoint(endpoint);
    const rotated = await play.sim.endpoints.rotate(id, { secret: back ? firstSecret : secret });
    const handler = play.context.handlers.get(endpoint);
    if (handler)
      Object.assign(handler, { secret: rotated.secret, formerSecrets: [handler.secret, ...handler.formerSecrets] });
    if (builtIn?.followsRotation) builtIn.state.secret = rotated.secret;
  },

  async receiver(play, { endpoint, secret, second_system }) {
    const { id, builtIn } = play.endpoint(endpoint);
    if (!builtIn || (second_system && !builtIn.forwarded))
      throw badInput(`"${endpoint}" has no built-in receiver with that setting.`);
    if (secret) builtIn.state.secret = secret === "current" ? (await play.sim.endpoints.secret(id)).secret : secret;
    if (second_system) builtIn.state.isSecondSystemUp = second_system === "up";
  },

  async fault(play, { endpoint = APP_ENDPOINT, kind, when = "sent", after = 0, for: lastsMs, by: byMs, ...fault }) {
    if (kind === "crash") return play.context.faults.kill.arm({ when, afterMs: after });
    const durations = { ...(lastsMs && { for: exactDuration(lastsMs) }), ...(byMs && { by: exactDuration(byMs) }) };
    await play.sim.faults.add(play.endpoint(endpoint).id, {
      kind,
      ...fault,
      event: play.typeOf(fault.event),
      ...durations,
    });
  },

  async resend(play, { status, new_id, ...selection }, { wait = true }) {
    const chosen = (await play.select(selection)).filter((delivery) => !status || delivery.status === status);
    if (chosen.length === 0) throw notFound("No delivery matches, so nothing was resent.");
    const sending = (async () => {
      for (const { id } of chosen) await play.sim.deliveries.resend(id, { new_id });
    })();
    if (wait) return sending;
    // Its failure is for the step that does wait.
    sending.catch(() => {});
    play.underWay.push(sending);
  },

  async resolve_refund(play, { payment, status }) {
    const payment_id = payment && play.payment(payment).payment_id;
    const [newest] = (await play.sim.refunds.list({ payment_id, status: "pending", limit: 1 })).data;
    if (!newest) throw notFound("There is no pending refund to resolve.");
    await play.sim.refunds.resolve(newest.id, status);
  },

  async exec(play, { run, payment, wait_for }) {
    const { context } = play;
    const order = payment === undefined ? undefined : play.payment(payment);
    const values = order && { HOOKLADDER_PAYMENT_ID: order.payment_id, HOOKLADDER_EXTERNAL_ID: order.external_id };
    outputOf(await context.hooks.run("exec", run, { values, mayRedirect: true }));
    if (wait_for) await waitForHandler(context, play.endpoint(wait_for).url, context.settings.app.wait || MINUTE_MS);
  },
};

export function perform<Name extends Doable>(play: ScenarioState, name: Name, step: Step): Promise<unknown> {
  return PERFORMERS[name](play, step[name] as Actions[Name], step);
}
