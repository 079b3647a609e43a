// MODEL_STEPS=100000 runs it for longer, and MODEL_SEED picks other histories. A failure prints its seed and shortest history.
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createSimulator } from "../../src/index.ts";
import { handler, MINUTE, tempFolder } from "../support/servers.js";
import { RULES } from "./gateway-rules.js";
import { AMOUNT, Model } from "./model.js";

const STEPS = { least: 20, most: 50 };
/** For each gateway. */
const wantedSteps = Number(process.env.MODEL_STEPS ?? 5000) / Object.keys(RULES).length;
const seed = Number(process.env.MODEL_SEED ?? 7733);
const start_time = "2030-01-01T00:00:00Z";

const pick = fc.nat(50);
const mode = fc.constantFrom("test", "test", "live");
// Many of these land exactly on a rung, or on the end of a grace or a fault.
const minutes = fc.oneof(
  fc.constantFrom(1, 2, 5, 6, 15, 30, 36, 60, 150, 360, 1440, 1986),
  fc.integer({ min: 1, max: 3000 }),
);
const step = (weight, type, fields = {}) => ({
  weight,
  arbitrary: fc.record({ type: fc.constant(type), pick, ...fields }),
});
const history = fc.array(
  fc.oneof(
    step(2, "add", { mode }),
    step(6, "pay", { mode }),
    step(3, "answer", { status: fc.constantFrom(200, 500, 500, 404, 301, 418) }),
    step(4, "fault", {
      kind: fc.constantFrom("refuse", "timeout", "status", "lost_ack", "duplicate", "delay"),
      minutes,
      by: minutes,
      times: fc.option(fc.integer({ min: 1, max: 4 }), { freq: 2 }),
    }),
    step(1, "clear"),
    step(2, "disable"),
    step(2, "enable"),
    step(2, "rotate"),
    step(1, "remove"),
    step(2, "resend"),
    step(3, "refund", {
      amount: fc.constantFrom(1, 50_000, 100_000, AMOUNT, AMOUNT + 1),
      key: fc.nat(2),
      answer: fc.constantFrom("succeeded", "succeeded", "refused", "unresolved"),
    }),
    step(1, "resolve", { status: fc.constantFrom("succeeded", "failed") }),
    step(1, "restart"),
    step(6, "advance", { minutes, parts: fc.integer({ min: 1, max: 4 }) }),
  ),
  { minLength: STEPS.least, maxLength: STEPS.most, size: "max" },
);

/** Does each step to both the simulator and the model. */
class Pair {
  secrets = [];
  orders = 0;

  constructor(gateway, receiver, db) {
    Object.assign(this, { gateway, rules: RULES[gateway], model: new Model(RULES[gateway]), receiver, db });
    receiver.requests.length = 0;
    receiver.answer = ({ url }) => this.model.endpoints.find(({ name }) => url.endsWith(`/${name}`)).answer;
  }

  async restart() {
    await this.sim?.close();
    this.sim = await createSimulator({ gateway: this.gateway, db: this.db, start_time });
  }

  async both(isAllowed, call) {
    if (isAllowed) return call;
    // vitest keeps each `rejects` until the test ends, and with it the whole simulator.
    const refusal = await call.then(
      () => undefined,
      (error) => error,
    );
    expect(refusal?.status).toBe(409);
  }

  newSecret() {
    this.secrets.push(Buffer.from(`secret number ${this.secrets.length}`).toString("base64"));
    return this.secrets.at(-1);
  }

  get types() {
    return [this.rules.paid, ...this.rules.refundEvents];
  }

  /** Oldest first, and only of the types that the endpoints take. */
  async deliveries() {
    const { data } = await this.sim.deliveries.list({ limit: 1000 });
    return data.filter(({ event_type }) => this.types.includes(event_type)).reverse();
  }

  async add({ mode }) {
    const [name, secret] = [`e${this.model.endpoints.length}`, this.newSecret()];
    await this.both(
      this.model.add(name, mode, secret),
      this.sim.endpoints.add({ name, mode, secret, events: this.types, url: `${this.receiver.url}/${name}` }),
    );
  }

  async pay({ mode }) {
    const payment = { order: `order-${this.orders++}-`, mode };
    this.model.pay(payment);
    payment.id = (await this.sim.pay({ external_id: payment.order, mode, method: this.rules.method })).payment_id;
  }

  async refund({ pick, amount, key, answer: wanted }) {
    const { model, rules, sim } = this;
    const payment = model.payments[pick % Math.min(3, model.payments.length)];
    const secret = model.endpoints.find(({ mode, removed }) => mode === payment?.mode && !removed)?.secret;
    if (!payment || !rules.refund || (rules.keyIsSecret && !secret)) return;
    const answer = rules.stagesRefunds ? wanted : "succeeded";
    if (rules.stagesRefunds) await sim.refunds.next(answer);
    const isAccepted = model.refund(payment, amount, payment.order + key, answer);
    const { status, text } = await rules.refund(sim.url, payment, amount, payment.order + key, secret);
    expect(status < 300, text).toBe(isAccepted);
    expect((await sim.payments.get(payment.id)).refunded).toBe(model.refunded(payment));
  }

  async resolve({ status }) {
    const pending = this.model.refunds.findLast((each) => each.status === "pending");
    if (!pending) return;
    pending.status = status;
    await this.sim.refunds.resolve((await this.sim.refunds.list({ status: "pending" })).data[0].id, status);
  }

  async resend({ pick }) {
    const data = (await this.deliveries()).reverse();
    const index = pick % data.length;
    if (data.length > 0)
      await this.both(
        this.model.resend(this.model.deliveries[index]),
        this.sim.deliveries.resend(data.at(-1 - index).id),
      );
  }

  /** The model moves in one step, and the simulator in several. */
  async advance({ minutes, parts }) {
    this.model.advance(minutes * MINUTE);
    for (let part = 0; part < parts; part++) await this.sim.clock.advance(`${(minutes * MINUTE) / parts}ms`);
  }

  async onEndpoint(endpoint, { type, status, kind, minutes, by, times }) {
    const { model, sim } = this;
    const { name, mode } = endpoint;
    if (type === "answer") endpoint.answer = status;
    if (type === "disable") endpoint.enabled = false;
    if (type === "enable") model.enable(endpoint);
    if (type === "remove") model.remove(endpoint);
    if (["disable", "enable", "remove"].includes(type)) await sim.endpoints[type](name, { mode });
    if (type === "clear") {
      endpoint.fault = undefined;
      await sim.faults.clear(name, { mode });
    }
    if (type === "rotate") {
      const secret = this.newSecret();
      model.rotate(endpoint, secret);
      await sim.endpoints.rotate(name, { mode, secret });
    }
    if (type === "fault") {
      endpoint.fault = {
        kind,
        by: by * MINUTE,
        times: times ?? Infinity,
        end: times ? Infinity : model.now + minutes * MINUTE,
      };
      await sim.faults.add(
        name,
        { kind, ...(kind === "delay" && { by: `${by}m` }), ...(times ? { times } : { for: `${minutes}m` }) },
        { mode },
      );
    }
  }

  async play(step) {
    const present = this.model.endpoints.filter(({ removed }) => !removed);
    if (this[step.type]) await this[step.type](step);
    else if (present.length > 0) await this.onEndpoint(present[step.pick % present.length], step);
    await this.advance({ minutes: 0, parts: 1 });
  }

  async compare() {
    const since = (iso) => iso && Date.parse(iso) - Date.parse(start_time);
    const log = [];
    for (const { id } of await this.deliveries()) {
      const { external_id, mode, event_type, endpoint_name, status, attempt_count, next_attempt_at, attempts } =
        await this.sim.deliveries.get(id);
      const entries = attempts.map(({ at, rung, status_code, error }) => ({
        at: since(at),
        rung,
        seen: error?.code ?? status_code,
      }));
      log.push({
        order: external_id,
        mode,
        type: event_type,
        endpoint: endpoint_name,
        status,
        rungs: attempt_count,
        due: since(next_attempt_at),
        log: entries,
      });
    }
    expect(log).toEqual(this.model.log());

    const arrivals = this.receiver.requests.map((request) => {
      const about = this.rules.refundEvents.some((type) => request.body.includes(`"${type}"`))
        ? "refund"
        : /order-\d+-/.exec(request.body);
      const secrets = this.secrets.filter((secret) => this.rules.isSignedWith(request, secret));
      return `${request.url.split("/").at(-1)} ${about} ${secrets.sort()}`;
    });
    expect(arrivals.sort()).toEqual(this.model.arrivals.toSorted());
    expect((await this.sim.refunds.list({ limit: 1000 })).data.reverse()).toMatchObject(
      this.model.refunds.map(({ payment, amount, status }) => ({ payment_id: payment.id, amount, status })),
    );
    return log;
  }
}

test.each(Object.keys(RULES))(
  "random histories of %s give the model's log and requests, and end final once all is healed",
  { timeout: 60_000 + wantedSteps * 200 },
  async (gateway) => {
    const [receiver, folder] = [await handler(), tempFolder()];
    let played = 0;
    const property = fc.asyncProperty(history, async (steps) => {
      const pair = new Pair(gateway, receiver, join(folder, "state.db"));
      await pair.restart();
      try {
        for (const each of [{ type: "add", mode: "test" }, { type: "add", mode: "test" }, ...steps])
          await pair.play(each);
        await pair.compare();
        for (const pick of pair.model.endpoints.keys())
          for (const type of ["clear", "enable"]) await pair.play({ type, pick });
        await pair.play({ type: "advance", minutes: 12_000, parts: 1 });
        const log = await pair.compare();
        expect(log.filter(({ status }) => ["pending", "retrying", "held"].includes(status))).toEqual([]);
        played += steps.length;
      } finally {
        await pair.sim.close();
        rmSync(pair.db);
      }
    });
    for (let round = 0; played < wantedSteps; round++) await fc.assert(property, { numRuns: 10, seed: seed + round });
  },
);
