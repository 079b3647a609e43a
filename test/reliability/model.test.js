// MODEL_RUNS=1000 runs it for longer, and MODEL_SEED picks other histories. A failure prints its seed and shortest history.
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createSimulator } from "../../src/index.ts";
import { handler, MINUTE, signers, tempFolder } from "../support/servers.js";
import { Model } from "./model.js";

const numRuns = Number(process.env.MODEL_RUNS ?? 60);
const seed = Number(process.env.MODEL_SEED ?? 7733);
const start_time = "2030-01-01T00:00:00Z";

const pick = fc.nat(50);
const mode = fc.constantFrom("test", "test", "live");
// Many of these land exactly on a rung, or on the end of a grace or a fault.
const minutes = fc.oneof(fc.constantFrom(1, 5, 6, 30, 36, 150, 360, 1440, 1986), fc.integer({ min: 1, max: 3000 }));
const step = (weight, type, fields = {}) => ({
  weight,
  arbitrary: fc.record({ type: fc.constant(type), pick, ...fields }),
});
const history = fc.array(
  fc.oneof(
    step(2, "add", { mode }),
    step(6, "pay", { mode }),
    step(3, "answer", { status: fc.constantFrom(200, 500, 500, 404) }),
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
    step(1, "restart"),
    step(6, "advance", { minutes, parts: fc.integer({ min: 1, max: 4 }) }),
  ),
  { minLength: 20, maxLength: 50, size: "max" },
);

/** Does each step to both the simulator and the model. */
class Pair {
  model = new Model();
  secrets = [];
  orders = 0;

  constructor(receiver, db) {
    Object.assign(this, { receiver, db });
    receiver.requests.length = 0;
    receiver.answer = ({ url }) => this.model.endpoints.find(({ name }) => url.endsWith(`/${name}`)).answer;
  }

  async restart() {
    await this.sim?.close();
    this.sim = await createSimulator({ db: this.db, start_time });
  }

  async both(isAllowed, call) {
    if (isAllowed) return call;
    return expect(call).rejects.toMatchObject({ status: 409 });
  }

  async add({ mode }) {
    const name = `e${this.model.endpoints.length}`;
    this.secrets.push(`${name}-secret`);
    await this.both(
      this.model.add(name, mode),
      this.sim.endpoints.add({ name, mode, secret: `${name}-secret`, url: `${this.receiver.url}/${name}` }),
    );
  }

  async pay({ mode }) {
    const external_id = `o${this.orders++}`;
    this.model.pay(external_id, mode);
    await this.sim.pay({ external_id, mode });
  }

  async resend({ pick }) {
    const { data } = await this.sim.deliveries.list({ limit: 1000 });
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
    if (type === "disable" || type === "enable") endpoint.enabled = type === "enable";
    if (type === "remove") model.remove(endpoint);
    if (["disable", "enable", "remove"].includes(type)) await sim.endpoints[type](name, { mode });
    if (type === "clear") {
      endpoint.fault = undefined;
      await sim.faults.clear(name, { mode });
    }
    if (type === "rotate") {
      const secret = `rotated-${this.secrets.length}`;
      this.secrets.push(secret);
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
    for (const { id } of (await this.sim.deliveries.list({ limit: 1000 })).data.reverse()) {
      const { external_id, mode, endpoint_name, status, attempt_count, next_attempt_at, attempts } =
        await this.sim.deliveries.get(id);
      const entries = attempts.map(({ at, rung, status_code, error }) => ({
        at: since(at),
        rung,
        seen: error?.code ?? status_code,
      }));
      log.push({
        order: external_id,
        mode,
        endpoint: endpoint_name,
        status,
        rungs: attempt_count,
        due: since(next_attempt_at),
        log: entries,
      });
    }
    expect(log).toEqual(this.model.log());

    const arrivals = this.receiver.requests.map((request) => {
      const { livemode, data } = JSON.parse(request.body);
      return `${request.url.split("/").at(-1)} ${data.external_id} ${livemode ? "live" : "test"} ${signers(request, this.secrets)}`;
    });
    expect(arrivals.sort()).toEqual(this.model.arrivals.toSorted());
    return log;
  }
}

test("random histories give the model's log and requests, and end final once all is healed", {
  timeout: 60_000 + numRuns * 5000,
}, async () => {
  const [receiver, folder] = [await handler(), tempFolder()];
  let runs = 0;
  const property = fc.asyncProperty(history, async (steps) => {
    const pair = new Pair(receiver, join(folder, `${runs++}.db`));
    await pair.restart();
    try {
      for (const each of [{ type: "add", mode: "test" }, { type: "add", mode: "test" }, ...steps])
        await pair.play(each);
      await pair.compare();
      for (const pick of pair.model.endpoints.keys())
        for (const type of ["clear", "enable"]) await pair.play({ type, pick });
      await pair.play({ type: "advance", minutes: 6000, parts: 1 });
      const unfinished = (await pair.compare()).filter(
        ({ status, rungs }) => ["pending", "retrying", "held"].includes(status) || rungs > 7,
      );
      expect(unfinished).toEqual([]);
    } finally {
      await pair.sim.close();
    }
  });
  await fc.assert(property, { numRuns, seed });
});
