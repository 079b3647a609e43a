import type { Gateway, GatewayEvent } from "../../gateways/gateway.ts";
import type { SealedRequest } from "../../gateways/signing/seal.ts";
import { badInput, cannotRun } from "../../shared/errors.ts";
import { parseTarget, type Target } from "../../shared/target.ts";
import { SECOND_MS } from "../../shared/time.ts";
import type { Simulator } from "../../simulator.ts";
import { type Answer, withoutSecrets } from "../../transport/answer.ts";
import { Connection, type TransportSettings } from "../../transport/connection.ts";
import { transportSettings } from "../../transport/settings.ts";
import { type ApplicationAccess, commandEnvironment } from "../app/access.ts";
import { createOrderMaker, type OrderMaker } from "../app/orders.ts";
import { createEffectCounter, type EffectCounter } from "../app/probe.ts";
import { waitUntilListening } from "../app/reachable.ts";
import { runCommand } from "../app/shell.ts";
import { type AuditOrder, openOrder } from "./events.ts";
import type { Tampering } from "./requests.ts";
import { buildRequest } from "./requests.ts";

/** A shell command, or from the library a function. */
export type Action = string | (() => unknown);

export interface AuditSettings extends ApplicationAccess {
  url: string;
  secret: string;
  only: string[];
  skip: string[];
  outage: { break: Action; repair: Action } | undefined;
  allowRemote: boolean;
  /** The words that repeat this audit, for `--only` to follow. */
  command: string;
}

export function outageOf(breaks: Action | undefined, repair: Action | undefined): AuditSettings["outage"] {
  if (breaks && repair) return { break: breaks, repair };
  if (breaks || repair) throw badInput("--break and --repair go together: what is broken has to be repaired.");
  return undefined;
}

export type Reply = Answer & { acknowledged: boolean };

export interface Sent {
  /** With its token masked. */
  request: SealedRequest;
  answer: Reply;
}

/** A dev server may compile its route at the first request. */
const WARM_UP_DEADLINES = 3;
/** Time for a process manager to bring a crashed handler back. */
const RESTART_MS = 3 * SECOND_MS;

/** What the checks of one audit share. */
export class Session {
  readonly settings: AuditSettings;
  readonly gateway: Gateway;
  readonly transport: TransportSettings;
  readonly counter: EffectCounter | undefined;
  readonly #sim: Simulator;
  readonly #target: Target;
  readonly #env: Record<string, string>;
  readonly #makeOrder: OrderMaker | undefined;
  #takesCurrentAlone: Promise<boolean> | undefined;

  constructor(sim: Simulator, settings: AuditSettings) {
    this.settings = settings;
    this.gateway = settings.simulator.gateway;
    this.transport = transportSettings({ ...settings.simulator, strict_urls: false }, this.gateway.deadlineMs);
    this.#sim = sim;
    this.#target = parseTarget(settings.url);
    this.#env = commandEnvironment(sim.url, settings.simulator);
    this.#makeOrder = settings.newOrder ? createOrderMaker(settings.newOrder) : undefined;
    this.counter = settings.probe ? createEffectCounter(settings.probe, settings.quietMs, this.#env) : undefined;
  }

  order(isOwn = true): Promise<AuditOrder> {
    return openOrder(this.#sim, this.gateway, isOwn ? this.#makeOrder : undefined, this.#env);
  }

  build(event: GatewayEvent, tampering: Tampering = {}) {
    return buildRequest(this.gateway, event, { secret: this.settings.secret, url: this.#target.bare }, tampering);
  }

  /** Each request has a connection of its own, so no failure is ever a reused socket's. */
  async send(event: GatewayEvent, tampering?: Tampering, deadlineMs = this.transport.deadlineMs): Promise<Sent> {
    const { request, shown } = this.build(event, tampering);
    const connection = new Connection(this.#target, { ...this.transport, deadlineMs });
    const answer = await new Promise<Answer>((resolve) => connection.send(request, false, resolve));
    connection.destroy();
    const acknowledged = this.gateway.acknowledges(answer);
    return { request: shown, answer: { ...withoutSecrets(answer, [this.settings.secret]), acknowledged } };
  }

  /** Sends a real event, unjudged, and waits for it patiently. */
  async warmUp(deadlines = WARM_UP_DEADLINES): Promise<void> {
    const event = await (await this.order()).settle();
    const { error } = (await this.send(event, {}, this.transport.deadlineMs * deadlines)).answer;
    if (error && error.code !== "timeout" && error.code !== "connection_reset")
      throw cannotRun("handler_unreachable", error.message);
  }

  /** Whether the handler can do without the deprecated header. */
  takesRequestsWithout(deprecatedHeader: string): Promise<boolean> {
    this.#takesCurrentAlone ??= (async () => {
      const event = await (await this.order()).settle();
      return (await this.send(event, { headers: { [deprecatedHeader]: null } })).answer.acknowledged;
    })();
    return this.#takesCurrentAlone;
  }

  comesBack(withinMs = RESTART_MS): Promise<boolean> {
    return waitUntilListening(this.settings.url, Math.max(this.settings.waitMs, withinMs)).then(
      () => true,
      () => false,
    );
  }

  async act(role: "break" | "repair"): Promise<void> {
    const action = this.settings.outage?.[role];
    await (typeof action === "string" ? runCommand(`--${role}`, action, this.#env) : action?.());
  }
}
