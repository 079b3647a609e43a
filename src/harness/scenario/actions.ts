import { badInput, notFound } from "../../shared/errors.ts";
import { exactDuration, MINUTE_MS } from "../../shared/time.ts";
import { outputOf } from "../app/shell.ts";
import { APP_ENDPOINT } from "../rig.ts";
import { heal } from "./heal.ts";
import { create, pay, settle } from "./paying.ts";
import type { Actions, Step } from "./schema.ts";
import type { Stage } from "./stage.ts";

type Doable = Exclude<keyof Actions, "expect" | "check" | "reconcile" | "replay">;

const PERFORMERS: { [Name in Doable]: (stage: Stage, given: Actions[Name], step: Step) => Promise<unknown> } = {
  add: (stage, { name, ...spec }) => stage.addEndpoint(name, spec),
  give_url: (stage, name) => stage.sim.endpoints.update(stage.endpoint(name).id, { url: stage.endpoint(name).url }),
  disable: (stage, name) => stage.sim.endpoints.disable(stage.endpoint(name).id),
  enable: (stage, name) => stage.sim.endpoints.enable(stage.endpoint(name).id),
  remove: (stage, name) => stage.sim.endpoints.remove(stage.endpoint(name).id),
  ping: (stage, name) => stage.sim.endpoints.ping(stage.endpoint(name).id),

  advance: ({ sim }, ms) => sim.clock.advance(exactDuration(ms)),
  next: ({ sim }) => sim.clock.next(),
  drain: ({ sim }) => sim.clock.drain(),
  speed: ({ sim }, speed) => sim.clock.setSpeed(speed),
  reset({ sim, made }) {
    made.length = 0;
    return sim.reset();
  },
  api_fault: ({ sim }, { for: lastsMs, ...fault }) =>
    sim.apiFaults.add({ ...fault, ...(lastsMs && { for: exactDuration(lastsMs) }) }),
  clear_api_fault: ({ sim }) => sim.apiFaults.clear(),
  account: ({ sim }, changes) => sim.account.update(changes),
  next_refund: ({ sim }, answer) => sim.refunds.next(answer),
  cancel: (stage, { payment }) => stage.sim.payments.cancel(stage.payment(payment).payment_id),
  kill: async ({ rig }) => rig.app?.kill(),
  stop: async ({ rig }) => rig.app?.stop(),
  start: ({ rig }, { env }) => rig.start(env),
  break: ({ rig }) => rig.outage.break(),
  repair: ({ rig }) => rig.outage.repair(),
  heal,
  pay,
  create,
  settle,

  async restart({ rig }, { env }) {
    await rig.app?.stop();
    await rig.start(env);
  },

  clear_fault(stage, name) {
    if (name === APP_ENDPOINT) stage.rig.crasher.arm(undefined);
    return stage.sim.faults.clear(stage.endpoint(name).id);
  },

  async update(stage, { endpoint, ...changes }) {
    const staged = stage.endpoint(endpoint);
    const { mode } = await stage.sim.endpoints.update(staged.id, changes);
    if (!changes.url) return;
    const { secret } = await stage.sim.endpoints.secret(staged.id);
    stage.rig.handlers.set(endpoint, {
      name: endpoint,
      url: changes.url,
      mode,
      secret,
      formerSecrets: [staged.firstSecret],
    });
    // The built-in receiver no longer sees what is sent, so its count would be a false one.
    Object.assign(staged, { url: changes.url, builtIn: undefined });
  },

  async rotate(stage, { endpoint, secret, back }) {
    const { id, firstSecret, builtIn } = stage.endpoint(endpoint);
    const rotated = await stage.sim.endpoints.rotate(id, { secret: back ? firstSecret : secret });
    const handler = stage.rig.handlers.get(endpoint);
    if (handler)
      Object.assign(handler, { secret: rotated.secret, formerSecrets: [handler.secret, ...handler.formerSecrets] });
    if (builtIn?.followsRotation) builtIn.state.secret = rotated.secret;
  },

  async receiver(stage, { endpoint, secret, second_system }) {
    const { id, builtIn } = stage.endpoint(endpoint);
    if (!builtIn || (second_system && !builtIn.forwarded))
      throw badInput(`"${endpoint}" has no built-in receiver with that setting.`);
    if (secret) builtIn.state.secret = secret === "current" ? (await stage.sim.endpoints.secret(id)).secret : secret;
    if (second_system) builtIn.state.isSecondSystemUp = second_system === "up";
  },

  async fault(stage, { endpoint = APP_ENDPOINT, kind, when = "sent", after = 0, for: lastsMs, by: byMs, ...fault }) {
    if (kind === "crash") return stage.rig.crasher.arm({ when, afterMs: after });
    const durations = { ...(lastsMs && { for: exactDuration(lastsMs) }), ...(byMs && { by: exactDuration(byMs) }) };
    await stage.sim.faults.add(stage.endpoint(endpoint).id, {
      kind,
      ...fault,
      event: stage.typeOf(fault.event),
      ...durations,
    });
  },

  async resend(stage, { status, new_id, ...selection }, { wait = true }) {
    const chosen = (await stage.select(selection)).filter((delivery) => !status || delivery.status === status);
    if (chosen.length === 0) throw notFound("No delivery matches, so nothing was resent.");
    const sending = (async () => {
      for (const { id } of chosen) await stage.sim.deliveries.resend(id, { new_id });
    })();
    if (wait) return sending;
    // Its failure is for the step that does wait.
    sending.catch(() => {});
    stage.underWay.push(sending);
  },

  async resolve_refund(stage, { payment, status }) {
    const payment_id = payment && stage.payment(payment).payment_id;
    const [newest] = (await stage.sim.refunds.list({ payment_id, status: "pending", limit: 1 })).data;
    if (!newest) throw notFound("There is no pending refund to resolve.");
    await stage.sim.refunds.resolve(newest.id, status);
  },

  async exec(stage, { run, payment, wait_for }) {
    const { rig } = stage;
    const order = payment === undefined ? undefined : stage.payment(payment);
    const values = order && { HOOKLADDER_PAYMENT_ID: order.payment_id, HOOKLADDER_EXTERNAL_ID: order.external_id };
    outputOf(await rig.hooks.run("exec", run, { values, mayRedirect: true }));
    if (wait_for) await rig.waitFor(stage.endpoint(wait_for).url, rig.settings.app.wait || MINUTE_MS);
  },
};

export function perform<Name extends Doable>(stage: Stage, name: Name, step: Step): Promise<unknown> {
  return PERFORMERS[name](stage, step[name] as Actions[Name], step);
}
