import { badInput, cannotRun } from "../../shared/errors.ts";
import { parseTarget, type Target } from "../../shared/target.ts";
import { SECOND_MS } from "../../shared/time.ts";
import type { Simulator } from "../../simulator.ts";
import { type Answer, isSuccess, withoutSecrets } from "../../transport/answer.ts";
import { Connection, type OutgoingRequest, type TransportSettings } from "../../transport/connection.ts";
import { transportSettings } from "../../transport/settings.ts";
import { type ApplicationAccess, commandEnvironment } from "../app/access.ts";
import { createOrderMaker, type OrderMaker } from "../app/orders.ts";
import { createEffectCounter, type EffectCounter } from "../app/probe.ts";
import { waitUntilListening } from "../app/reachable.ts";
import { runCommand } from "../app/shell.ts";
import { type AuditOrder, openOrder } from "./events.ts";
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

/** A dev server may compile its route at the first request. */
const WARM_UP_DEADLINES = 3;
/** Time for a process manager to bring a crashed handler back. */
const RESTART_MS = 3 * SECOND_MS;

/** What the checks of one audit share. */
export class Session {
  readonly settings: AuditSettings;
  readonly transport: TransportSettings;
  readonly counter: EffectCounter | undefined;
  readonly #sim: Simulator;
  readonly #target: Target;
  readonly #env: Record<string, string>;
  readonly #makeOrder: OrderMaker | undefined;
  #takesV1Alone: Promise<boolean> | undefined;

  constructor(sim: Simulator, settings: AuditSettings) {
    this.settings = settings;
    this.transport = transportSettings({ ...settings.simulator, strict_urls: false });
    this.#sim = sim;
    this.#target = parseTarget(settings.url);
    this.#env = commandEnvironment(sim.url, settings.simulator);
    this.#makeOrder = settings.newOrder ? createOrderMaker(settings.newOrder) : undefined;
    this.counter = settings.probe ? createEffectCounter(settings.probe, settings.quietMs, this.#env) : undefined;
  }

  order(isOwn = true): Promise<AuditOrder> {
    return openOrder(this.#sim, isOwn ? this.#makeOrder : undefined, this.#env);
  }

  /** Each request has a connection of its own, so no failure is ever a reused socket's. */
  async send(request: OutgoingRequest, deadlineMs = this.transport.deadlineMs): Promise<Answer> {
    const connection = new Connection(this.#target, { ...this.transport, deadlineMs });
    const answer = await new Promise<Answer>((resolve) => connection.send(request, false, resolve));
    connection.destroy();
    return withoutSecrets(answer, [this.settings.secret]);
  }

  /** Sends a real event, unjudged, and waits for it patiently. */
  async warmUp(deadlines = WARM_UP_DEADLINES): Promise<void> {
    const request = buildRequest(await (await this.order()).settle(), this.settings.secret, {});
    const { error } = await this.send(request, this.transport.deadlineMs * deadlines);
    if (error && error.code !== "timeout" && error.code !== "connection_reset")
      throw cannotRun("handler_unreachable", error.message);
  }

  /** Whether a valid V1 header is enough for the handler, without the deprecated one. */
  takesV1Alone(): Promise<boolean> {
    this.#takesV1Alone ??= (async () => {
      const request = buildRequest(await (await this.order()).settle(), this.settings.secret, { legacy: null });
      return isSuccess((await this.send(request)).status);
    })();
    return this.#takesV1Alone;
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
