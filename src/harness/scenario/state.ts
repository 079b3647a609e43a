import type { Timeline } from "../../control/report.ts";
import type { Delivery } from "../../control/responses.ts";
import { type Gateway, gatewayFor } from "../../gateways/gateway.ts";
import { badInput } from "../../shared/errors.ts";
import { exactDuration } from "../../shared/time.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import type { Simulator } from "../../simulator.ts";
import type { Circumstances } from "../observe/patience.ts";
import type { TestContext } from "../run/context.ts";
import { allDeliveries } from "../run/log.ts";
import type { Order } from "../run/printed-order.ts";
import type { History } from "../verdict/judge.ts";
import { type Bindings, realUrlOf, secretOf } from "./bindings.ts";
import { type BuiltIn, startBuiltIn } from "./built-in.ts";
import { causeOf } from "./causes.ts";
import type { Scenario } from "./load.ts";
import type { ReconcileOptions, Reconciliation } from "./mismatch.ts";
import { type Outline, outlineOf } from "./outline.ts";
import type { PutOff } from "./put-off.ts";
import { type EndpointSpec, LATER, PAID, type Selection } from "./schema.ts";

export interface ScenarioEndpoint {
  id: string;
  name: string;
  url: string;
  firstSecret: string;
  wasGivenSecret: boolean;
  /** Undefined for a real handler. */
  builtIn: BuiltIn | undefined;
}

/** An order as a scenario has paid it. */
export interface ScenarioOrder {
  external_id: string;
  payment_id: string;
  amount?: number;
  currency?: string;
  mode?: Mode;
}

export const BOOKS_WERE_OFF = "The books were off before this scenario began, so they show nothing here.";

/** One play of a scenario: what its names stand for. */
export class ScenarioState {
  readonly sim: Simulator;
  readonly outline: Outline;
  /** Removed ones too, oldest first. */
  readonly endpoints: ScenarioEndpoint[] = [];
  /** The payments behind each `as`. */
  readonly payments = new Map<string, ScenarioOrder[]>();
  /** The id behind each name that `subscribe` gave. */
  readonly subscriptions = new Map<string, string>();
  /** By the `external_id` that a step gave, which the application's own may have replaced. */
  readonly orders = new Map<string, ScenarioOrder>();
  /** Made while the application could still make them, for steps that find it stopped or broken. */
  readonly ordersAhead: Order[] = [];
  /** How long the pending payments of those orders were to last. */
  readonly lifetimes = new Map<string, number>();
  /** For each delivery that has reached its handler, the step in which it first did. */
  readonly arrivalSteps = new Map<string, number>();
  /** Every payment that a step has made, under the name of that step. */
  readonly made: (ScenarioOrder & { name?: string })[] = [];
  /** How each payment had ended that a step has paid late. */
  readonly paidLate = new Map<string, History>();
  /** The simulated time at the end of each step that waited for its answers. */
  readonly stepEnds: number[] = [];
  /** Resends that the next step didn't wait for. */
  readonly underWay: Promise<unknown>[] = [];
  /** Whether the last step left its answers, and perhaps a crash, still to come. */
  isHurried = false;
  /** Whether the invariant was false before the first step. */
  wereBooksOff = false;
  /** Whether its last expectation may share a later wait, and whether an earlier scenario's is waiting for that. */
  mayPutOff = false;
  isAfterPutOff = false;
  putOff: PutOff | undefined;
  /** What the last `reconcile` found. */
  reconciled: Reconciliation | undefined;
  /** What happened, when a journal is kept. */
  timeline: Timeline | undefined;
  readonly #builtIns: BuiltIn[] = [];
  readonly #forwarders: BuiltIn[] = [];

  constructor(
    readonly context: TestContext,
    readonly scenario: Scenario,
    readonly bindings: Bindings,
    readonly reconcileOptions: ReconcileOptions = {},
  ) {
    this.sim = context.sim;
    this.outline = outlineOf(scenario, bindings);
  }

  get gateway(): Gateway {
    return this.context.gateway;
  }

  /** What decides how long a missing effect is waited for. */
  get circumstances(): Circumstances {
    const { context, scenario, outline } = this;
    const isKnownToBeLost = context.known.failed.get(causeOf(context, scenario, "lost") ?? "") === "lost";
    return { isDisturbed: outline.disturbs, isKnownToBeLost };
  }

  typeOf(event: string | undefined): string | undefined {
    return event === PAID && !this.gateway.eventTypes.includes(PAID)
      ? this.gateway.model.outcomeTypes.succeeded
      : event;
  }

  /** Of endpoints and payments that name none: the application's, where it takes part. */
  get usualMode(): Mode {
    return this.outline.realEndpoints.length > 0 ? this.context.handlers.mode : "test";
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
          paidTypeOf: (id) =>
            gatewayFor(this.gateway, this.context.internals.payment(id).details).model.outcomeTypes.succeeded,
          now: () => this.#signingTime(),
        });
    if (builtIn) this.#builtIns.push(builtIn);
    if (builtIn?.forwarded) this.#forwarders.push(builtIn);
    const url = realUrl ?? builtIn?.url ?? "";
    const { mode = this.usualMode, events, api_version } = spec;
    const { id } = await this.sim.endpoints.add({
      name,
      secret,
      mode,
      events,
      api_version,
      url: spec.url === LATER ? undefined : url,
    });
    this.endpoints.push({ id, name, url, firstSecret: secret, wasGivenSecret: Boolean(givenSecret), builtIn });
    if (realUrl) this.context.handlers.set(name, { name, url, mode, secret, formerSecrets: [] });
    if (spec.enabled === false) await this.sim.endpoints.disable(id);
  }

  endpoint(name: string): ScenarioEndpoint {
    const found = this.endpoints.findLast((endpoint) => endpoint.name === name);
    if (!found) throw badInput(`The endpoint "${name}" was never added.`);
    return found;
  }

  payment(name: string): ScenarioOrder {
    const [only, another] = this.payments.get(name) ?? [];
    if (!only || another)
      throw badInput(`"${name}" names ${only ? "several payments" : "no payment"}, and this step needs one.`);
    return only;
  }

  /** Oldest first. */
  async select({ endpoint, payment, event, mode }: Selection): Promise<Delivery[]> {
    const ids =
      payment === undefined ? undefined : new Set(this.payments.get(payment)?.map(({ payment_id }) => payment_id));
    const payment_id = ids?.size === 1 ? [...ids][0] : undefined;
    const rows = await allDeliveries(this.sim, {
      mode,
      payment_id,
      endpoint_id: endpoint && this.endpoint(endpoint).id,
    });
    return rows.filter(
      (row) => (!event || row.event_type === this.typeOf(event)) && (!ids || ids.has(row.payment_id ?? "")),
    );
  }

  /** Resolves once all that is due has been answered, and a crash that it set off is over. Gives the simulated time. */
  async quiesce(forMs = 0): Promise<number> {
    this.isHurried = false;
    await Promise.all(this.underWay.splice(0));
    const { now } = await this.sim.clock.advance(exactDuration(forMs));
    await Promise.all([this.context.faults.kill.landed(), ...this.#forwarders.map((builtIn) => builtIn.idle())]);
    return Date.parse(now);
  }

  async close(): Promise<void> {
    await Promise.all(this.#builtIns.map((builtIn) => builtIn.close()));
  }

  async #signingTime(): Promise<number> {
    return this.context.settings.simulator.signature_time === "simulated"
      ? Date.parse((await this.sim.clock.get()).now)
      : Date.now();
  }
}
