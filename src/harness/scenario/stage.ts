import type { Delivery } from "../../control/responses.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import { badInput } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { Simulator } from "../../simulator.ts";
import { commandEnvironment } from "../app/access.ts";
import type { OrderMaker } from "../app/orders.ts";
import { createEffectCounter, type EffectCounter } from "../app/probe.ts";
import { type Bindings, realUrlOf, secretOf } from "./bindings.ts";
import { type BuiltIn, startBuiltIn } from "./built-in.ts";
import type { Scenario } from "./load.ts";
import { type EndpointSpec, LATER, type Selection } from "./schema.ts";

export interface StagedEndpoint {
  id: string;
  name: string;

  url: string;
  firstSecret: string;
  wasGivenSecret: boolean;
  /** Undefined for a real handler. */
  builtIn: BuiltIn | undefined;
}

/** One scenario's simulator, and what its names stand for. */
export class Stage {
  readonly sim: Simulator;
  readonly gateway: Gateway;
  readonly scenario: Scenario;
  readonly bindings: Bindings;
  readonly makeOrder: OrderMaker | undefined;
  readonly counter: EffectCounter | undefined;
  readonly env: Record<string, string>;
  /** Removed ones too, oldest first. */
  readonly endpoints: StagedEndpoint[] = [];
  /** The payment ids behind each `as`. */
  readonly payments = new Map<string, string[]>();
  /** Orders that the probe has seen unfulfilled. */
  readonly probedOrders = new Set<string>();
  /** For each delivery that has reached its handler, the step in which it first did. */
  readonly arrivalSteps = new Map<string, number>();
  readonly #builtIns: BuiltIn[] = [];

  constructor(sim: Simulator, scenario: Scenario, bindings: Bindings, makeOrder: OrderMaker | undefined) {
    this.sim = sim;
    this.gateway = bindings.simulator.gateway;
    this.scenario = scenario;
    this.bindings = bindings;
    this.makeOrder = makeOrder;
    this.env = commandEnvironment(sim.url, bindings.simulator);
    this.counter = bindings.probe ? createEffectCounter(bindings.probe, bindings.quietMs, this.env) : undefined;
  }

  async addEndpoint(name: string, spec: EndpointSpec): Promise<void> {
    const givenSecret = secretOf(name, spec, this.bindings);
    const secret = givenSecret || this.gateway.signer.newSecret();
    const realUrl = realUrlOf(name, spec, this.bindings);
    const builtIn = realUrl
      ? undefined
      : await startBuiltIn(spec.receiver, secret, {
          sim: this.sim,
          gateway: this.gateway,
          now: () => this.#signingTime(),
        });
    if (builtIn) this.#builtIns.push(builtIn);
    const url = realUrl ?? builtIn?.url ?? "";
    const { id } = await this.sim.endpoints.add({
      name,
      secret,
      mode: spec.mode,
      events: spec.events,
      url: spec.url === LATER ? undefined : url,
    });
    this.endpoints.push({ id, name, url, firstSecret: secret, wasGivenSecret: Boolean(givenSecret), builtIn });
    if (spec.enabled === false) await this.sim.endpoints.disable(id);
  }

  endpoint(name: string): StagedEndpoint {
    const found = this.endpoints.findLast((endpoint) => endpoint.name === name);
    if (!found) throw badInput(`The endpoint "${name}" was never added.`);
    return found;
  }

  /** Oldest first. */
  async select({ endpoint, payment, event, mode }: Selection): Promise<Delivery[]> {
    const paymentIds = payment === undefined ? undefined : new Set(this.payments.get(payment));
    const filter = { mode, endpoint_id: endpoint && this.endpoint(endpoint).id, limit: LIMITS.pageSize };
    const rows: Delivery[] = [];
    for (let hasMore = true; hasMore; ) {
      const page = await this.sim.deliveries.list({ ...filter, starting_after: rows.at(-1)?.id });
      rows.push(...page.data);
      hasMore = page.has_more;
    }
    return rows
      .filter((row) => (!event || row.event_type === event) && (!paymentIds || paymentIds.has(row.payment_id ?? "")))
      .reverse();
  }

  /** Resolves once all that is due has been answered. */
  async quiesce(): Promise<void> {
    await this.sim.clock.advance("0s");
    await Promise.all(this.#builtIns.map((builtIn) => builtIn.idle()));
  }

  async close(): Promise<void> {
    await this.sim.close();
    await Promise.all(this.#builtIns.map((builtIn) => builtIn.close()));
  }

  async #signingTime(): Promise<number> {
    return this.bindings.simulator.signature_time === "simulated"
      ? Date.parse((await this.sim.clock.get()).now)
      : Date.now();
  }
}
