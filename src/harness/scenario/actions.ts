import { badInput, notFound } from "../../shared/errors.ts";
import { exactDuration, MINUTE_MS } from "../../shared/time.ts";
import { waitUntilListening } from "../app/reachable.ts";
import { runCommand } from "../app/shell.ts";
import { create, pay, settle } from "./paying.ts";
import type { Actions, Step } from "./schema.ts";
import type { Stage } from "./stage.ts";

type Doable = Exclude<keyof Actions, "expect">;

const PERFORMERS: { [Name in Doable]: (stage: Stage, given: Actions[Name]) => Promise<unknown> } = {
  add: (stage, { name, ...spec }) => stage.addEndpoint(name, spec),
  give_url: (stage, name) => stage.sim.endpoints.update(stage.endpoint(name).id, { url: stage.endpoint(name).url }),
  disable: (stage, name) => stage.sim.endpoints.disable(stage.endpoint(name).id),
  enable: (stage, name) => stage.sim.endpoints.enable(stage.endpoint(name).id),
  remove: (stage, name) => stage.sim.endpoints.remove(stage.endpoint(name).id),
  ping: (stage, name) => stage.sim.endpoints.ping(stage.endpoint(name).id),
  clear_fault: (stage, name) => stage.sim.faults.clear(stage.endpoint(name).id),
  advance: ({ sim }, ms) => sim.clock.advance(exactDuration(ms)),
  next: ({ sim }) => sim.clock.next(),
  drain: ({ sim }) => sim.clock.drain(),
  speed: ({ sim }, speed) => sim.clock.setSpeed(speed),
  reset: ({ sim }) => sim.reset(),
  pay,
  create,
  settle,

  async update(stage, { endpoint, ...changes }) {
    const staged = stage.endpoint(endpoint);
    await stage.sim.endpoints.update(staged.id, changes);
    // The built-in receiver no longer sees what is sent, so its count would be a false one.
    if (changes.url) Object.assign(staged, { url: changes.url, builtIn: undefined });
  },

  async rotate(stage, { endpoint, secret, back }) {
    const { id, firstSecret, builtIn } = stage.endpoint(endpoint);
    const rotated = await stage.sim.endpoints.rotate(id, { secret: back ? firstSecret : secret });
    if (builtIn?.followsRotation) builtIn.state.secret = rotated.secret;
  },

  async receiver(stage, { endpoint, secret, second_system }) {
    const { id, builtIn } = stage.endpoint(endpoint);
    if (!builtIn || (second_system && !builtIn.forwarded))
      throw badInput(`"${endpoint}" has no built-in receiver with that setting.`);
    if (secret) builtIn.state.secret = secret === "current" ? (await stage.sim.endpoints.secret(id)).secret : secret;
    if (second_system) builtIn.state.isSecondSystemUp = second_system === "up";
  },

  fault(stage, { endpoint, for: lastsMs, by: byMs, ...fault }) {
    const durations = { ...(lastsMs && { for: exactDuration(lastsMs) }), ...(byMs && { by: exactDuration(byMs) }) };
    return stage.sim.faults.add(stage.endpoint(endpoint).id, { ...fault, ...durations });
  },

  async resend(stage, { status, ...selection }) {
    const chosen = (await stage.select(selection)).filter((delivery) => !status || delivery.status === status);
    if (chosen.length === 0) throw notFound("No delivery matches, so nothing was resent.");
    for (const { id } of chosen) await stage.sim.deliveries.resend(id);
  },

  async exec(stage, { run, wait_for }) {
    await runCommand("exec", run, stage.env);
    if (wait_for) await waitUntilListening(stage.endpoint(wait_for).url, stage.bindings.waitMs || MINUTE_MS);
  },
};

export const actionOf = (step: Step) => Object.keys(step).find((key) => key !== "refused") as keyof Actions;

export function perform<Name extends Doable>(stage: Stage, name: Name, step: Step): Promise<unknown> {
  return PERFORMERS[name](stage, step[name] as Actions[Name]);
}
