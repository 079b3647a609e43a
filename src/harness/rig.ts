// What the audit and scenarios both stand on: a simulator, the application, fresh orders, counting and sending.

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Gateway } from "../gateways/gateway.ts";
import { gatewayFor } from "../gateways/gateway.ts";
import type { SimulatorInternals } from "../internals.ts";
import type { AppSettings, Probed } from "../shared/config/app.ts";
import { cannotRun, HookladderError } from "../shared/errors.ts";
import { expandVariables } from "../shared/input/variables.ts";
import { maskSecret } from "../shared/mask.ts";
import type { Target } from "../shared/target.ts";
import { parseTarget } from "../shared/target.ts";
import { SECOND_MS } from "../shared/time.ts";
import type { Mode } from "../shared/vocabulary.ts";
import type { Simulator } from "../simulator.ts";
import type { TransportSettings } from "../transport/connection.ts";
import { transportSettings } from "../transport/settings.ts";
import { Application } from "./app/application.ts";
import { Courier } from "./app/courier.ts";
import { Crasher } from "./app/crash.ts";
import { EffectWatcher } from "./app/effects.ts";
import type { Givens } from "./app/environment.ts";
import { ownVariables, withUserVariables } from "./app/environment.ts";
import { requestIn, urlOf } from "./app/hook-text.ts";
import type { HookSurroundings } from "./app/hooks.ts";
import { Hooks } from "./app/hooks.ts";
import { requireLocal, whyNotLocal } from "./app/locality.ts";
import type { Mirror } from "./app/mirror.ts";
import type { OpenOrder, OwnEvent } from "./app/open-order.ts";
import { openOrder } from "./app/open-order.ts";
import type { ApiCalls, Order } from "./app/orders.ts";
import { freshExternalId, OrderMaker } from "./app/orders.ts";
import { Outage } from "./app/outage.ts";
import { Probe } from "./app/probe.ts";
import { freePort, waitUntilListening, whyNotListening } from "./app/reachable.ts";
import type { Handler, Reply, Sent } from "./app/requests.ts";
import type { RigSettings } from "./app/settings.ts";
import { settingName } from "./app/settings.ts";
import { Waiting } from "./app/waiting.ts";

/** The name of the application's endpoint. */
export const APP_ENDPOINT = "shop";

const MARKER = "a later genuine payment, to see that the application has caught up";

/** A dev server may compile its route at the first request. */
const WARM_UP_DEADLINES = 3;
const COLD_SHARE_OF_DEADLINE = 0.5;
/** Time for a process manager to bring a crashed handler back. */
const RESTART_MS = 3 * SECOND_MS;

export class Rig {
  readonly settings: RigSettings;
  readonly sim: Simulator;
  readonly internals: SimulatorInternals;
  readonly transport: TransportSettings;
  readonly waiting = new Waiting();
  readonly hooks: Hooks;
  readonly outage: Outage;
  readonly courier: Courier;
  readonly effects: EffectWatcher | undefined;
  readonly apiCalls: ApiCalls = { count: 0 };
  readonly crasher = new Crasher(async () => this.app?.kill());
  /** The real handlers that are being tested just now, by their endpoints' names. */
  readonly handlers = new Map<string, Handler>();
  /** Set when Hookladder starts the application. */
  app: Application | undefined;
  /** The application's handler, as every audit and scenario finds it. */
  home: Handler | undefined;
  mirror: Mirror | undefined;
  /** Webhooks that were sent and have had no answer, so far or at all. */
  unanswered = 0;
  /** That of the application's orders. */
  mode: Mode;

  readonly #around: HookSurroundings;
  readonly #orderMaker: OrderMaker | undefined;
  readonly #warmed = new Set<string>();
  readonly #secretsSeen = new Set<string>();
  readonly #explained = new WeakSet<Error>();
  #givens: Omit<Givens, "secret">;
  /** What the application was last started with. */
  #startedWith = "";
  /** Whether its first answer was slow, as it then will be after every start. */
  #startsCold = false;
  #isSuited = false;
  #lastOrders: Promise<unknown> = Promise.resolve();

  constructor(settings: RigSettings, { sim, internals }: { sim: Simulator; internals: SimulatorInternals }) {
    const { simulator, app } = settings;
    this.settings = settings;
    this.sim = sim;
    this.mode = app.mode ?? "test";
    this.internals = internals;
    this.#givens = { simulatorUrl: sim.url };
    this.transport = {
      ...transportSettings({ ...simulator, strict_urls: false }, this.gateway.delivery.deadlineMs),
      redirects: this.gateway.delivery.redirects,
      whyNotFollow: (url) => this.whyNotFollow(url),
      watcher: (...heard) => this.hear(...heard),
    };
    this.#around = {
      settings,
      waiting: this.waiting,
      transport: this.transport,
      env: () => this.env(),
      origin: () => this.#principal && parseTarget(this.#principal.url).origin,
      isStopped: () => this.app?.isStarted === false,
      mask: (text) => [...this.#secretsSeen].reduce(maskSecret, text),
    };
    this.courier = new Courier({
      internals,
      transport: this.transport,
      waiting: this.waiting,
      secrets: this.#secretsSeen,
      mirror: () => this.mirror,
      journal: settings.journal,
    });
    this.hooks = new Hooks(this.#around);
    this.outage = new Outage(this.hooks, this.#around);
    this.#orderMaker = app.new_order
      ? new OrderMaker(app.new_order, this.hooks, sim, settings, this.apiCalls)
      : undefined;
    const probe =
      app.probe &&
      new Probe(
        this.named("probe"),
        app.probe,
        this.hooks,
        (name) => this.handlers.get(name)?.secret,
        settings.journal,
      );
    this.effects = probe ? new EffectWatcher(probe, app, this.waiting, (name) => this.#sendMarker(name)) : undefined;
    internals.onApiCall((last) => Object.assign(this.apiCalls, { last, count: this.apiCalls.count + 1 }));
  }

  /** As the application sees it, once that has made a payment. */
  get gateway(): Gateway {
    return this.internals.gateway();
  }

  /** The handler that hooks belong to. */
  get #principal(): Handler | undefined {
    return this.handlers.get(APP_ENDPOINT) ?? this.home ?? [...this.handlers.values()][0];
  }

  get isDownOnPurpose(): boolean {
    return this.outage.isBroken || this.app?.isStarted === false;
  }

  named(key: keyof AppSettings): string {
    return settingName(this.settings, key);
  }

  /** For the application and every hook. */
  env(secret = this.#principal?.secret, more?: AppSettings["env"]): Record<string, string> {
    if (secret) this.#secretsSeen.add(secret);
    const own = ownVariables(this.settings, { ...this.#givens, secret });
    const env = withUserVariables(own, { ...this.settings.app.env, ...more });
    this.settings.journal?.hideSecretsIn(env);
    return env;
  }

  hear(moment: "sent" | "answered", { origin }: Target): void {
    this.unanswered += moment === "sent" ? 1 : -1;
    if (this.crasher.isArmed && this.home && origin === parseTarget(this.home.url).origin) this.crasher.hear(moment);
  }

  /** Finds the application's handler, and starts the application if that is ours to do. */
  async setUp(): Promise<void> {
    const { app, projectFolder, onProgress } = this.settings;
    if (app.webhook === undefined) return;
    const isProject = projectFolder !== undefined;
    if (isProject)
      this.#givens = {
        ...this.#givens,
        port: await freePort(),
        scratchFolder: mkdtempSync(join(tmpdir(), "hookladder-")),
      };
    const secret =
      app.secret === undefined
        ? this.gateway.signer.newSecret()
        : isProject
          ? expandVariables(app.secret, process.env)
          : app.secret;
    const env = this.env(secret);
    const url = isProject ? urlOf(app.webhook, `http://localhost:${env.PORT}`, env) : app.webhook;
    await this.requireLocal(url);
    this.home = { name: APP_ENDPOINT, url, secret, mode: this.mode, formerSecrets: [] };
    if (!app.start) return this.waitFor(url, app.wait ?? 0);
    onProgress?.("Starting the application");
    this.app = new Application(app.start, url, this.#around);
    await this.start();
  }

  async requireLocal(url: string, mayBeUnknown = false): Promise<void> {
    if (!this.settings.app.allow_remote) await requireLocal(url, mayBeUnknown);
  }

  async whyNotFollow(url: string): Promise<string | undefined> {
    return this.settings.app.allow_remote ? undefined : whyNotLocal(url);
  }

  waitFor(url: string, withinMs: number): Promise<void> {
    return waitUntilListening(url, withinMs, this.waiting, this.named("wait"));
  }

  /** Starts the application with its endpoint's current secret, unless it is running just so already. */
  async start(more?: AppSettings["env"], secret?: string, withinMs?: number): Promise<void> {
    const env = this.env(secret, more);
    if (!this.app || (this.app.isStarted && !this.app.death && this.#startedWith === JSON.stringify(env))) return;
    await this.app.stop();
    this.#startedWith = JSON.stringify(env);
    await this.app.start(env, withinMs);
    const { home } = this;
    if (this.#startsCold && home) {
      const event = (await this.openOrder(home, true)).invent("succeeded");
      const unsigned = { signature: null };
      await this.crasher.without(() =>
        this.courier.send(home, event, unsigned, this.transport.deadlineMs * WARM_UP_DEADLINES),
      );
    }
  }

  /** Undoes what an audit or a scenario did to the application. */
  async heal(secret = this.home?.secret): Promise<void> {
    this.crasher.arm(undefined);
    await this.crasher.landed();
    // A repair may be a request to the application, and the application may need the repair to start.
    const repairsByRequest = requestIn(this.settings.app.repair) !== undefined;
    if (this.outage.isBroken && !repairsByRequest) await this.outage.repair();
    await this.start(undefined, secret);
    if (this.outage.isBroken) await this.outage.repair();
  }

  /** A restart after which it may have forgotten its orders. With `wipes`, its scratch folder is emptied too. */
  async startAfresh({ wipes }: { wipes: boolean }): Promise<void> {
    if (!this.app) return;
    if (this.outage.isBroken) await this.heal();
    await this.app.stop();
    const folder = this.#givens.scratchFolder;
    if (wipes && folder) {
      this.removeScratch();
      mkdirSync(folder, { mode: 0o700 });
    }
    this.#orderMaker?.forget();
    await this.heal();
  }

  /** Why a handler that should be there isn't, if so. */
  async whyGone({ url }: Handler, withinMs = RESTART_MS): Promise<string | undefined> {
    const app = url === this.home?.url ? this.app : undefined;
    const target = parseTarget(url);
    const isThere = async () => (await whyNotListening(target)) === undefined;
    // One that has closed its port is given the time to exit, so that its last words are known.
    const isKnown = await this.waiting.until(
      async () => app?.death !== undefined || (await isThere()),
      app ? RESTART_MS : Math.max(withinMs, this.settings.app.wait ?? 0),
    );
    if (app?.death) return `the application ended with ${app.death}`;
    return isKnown ? undefined : "the handler stopped listening";
  }

  /** Fresh orders from the application, or undefined when it has no hook for that. */
  applicationOrders(count: number): Promise<Order[]> | undefined {
    const maker = this.#orderMaker;
    return (
      maker &&
      this.#inTurn(async () => {
        const orders = await maker.make(count);
        const [{ isPending, payment_id = "" } = {}] = orders;
        if (isPending && !this.#isSuited)
          this.internals.adapt(gatewayFor(this.gateway, this.internals.payment(payment_id).details));
        this.#isSuited ||= Boolean(isPending);
        return orders;
      })
    );
  }

  /** Fresh orders with pending payments: the application's own, unless `isForeign` or it can't make any. */
  async openOrders(count: number, handler: Handler, isForeign = false): Promise<OpenOrder[]> {
    const made =
      (!isForeign && (await this.applicationOrders(count))) ||
      Array.from({ length: count }, (): Order => ({ external_id: freshExternalId() }));
    return this.#inTurn(() => Promise.all(made.map((order) => this.#open(order, handler))));
  }

  async openOrder(handler: Handler, isForeign = false): Promise<OpenOrder> {
    const [order] = await this.openOrders(1, handler, isForeign);
    if (!order) throw new Error("No order was made.");
    return order;
  }

  /** A second pending payment for an order. */
  anotherPayment({ external_id, amount, currency, mode }: OpenOrder, handler: Handler): Promise<OpenOrder> {
    return this.#inTurn(() => this.#open({ external_id: external_id || undefined, amount, currency, mode }, handler));
  }

  #open(order: Order, { gateway = this.gateway, mode, name }: Handler): Promise<OpenOrder> {
    return openOrder(
      { sim: this.sim, internals: this.internals, gateway },
      { ...order, mode: order.mode ?? mode },
      name,
    );
  }

  /** Sends a real event, unjudged, and waits for it patiently. */
  async sendPatiently(handler: Handler, deadlines = WARM_UP_DEADLINES): Promise<{ order: OpenOrder; answer: Reply }> {
    const order = await this.openOrder(handler);
    const { answer } = await this.courier.send(
      handler,
      await order.settle(),
      {},
      this.transport.deadlineMs * deadlines,
    );
    return { order, answer };
  }

  /** Once for each handler. It also shows which mode the application's orders are in. */
  async warmUp(handler: Handler): Promise<{ order: OpenOrder; answer: Reply } | undefined> {
    if (this.#warmed.has(handler.url)) return undefined;
    this.#warmed.add(handler.url);
    const { order, answer } = await this.sendPatiently(handler);
    const { error } = answer;
    this.#startsCold ||= answer.durationMs > this.transport.deadlineMs * COLD_SHARE_OF_DEADLINE;
    handler.mode = order.mode;
    this.mode = order.mode;
    if (!error || error.code === "timeout" || error.code === "invalid_response") return { order, answer };
    if (error.code !== "connection_reset") throw cannotRun("handler_unreachable", error.message);
    const gone = await this.whyGone(handler);
    if (gone)
      throw this.withLastOutput(cannotRun("handler_unreachable", `At its first request, a real paid event, ${gone}.`));
    return { order, answer };
  }

  /** An error that the application may have caused, with what it last printed. */
  withLastOutput(error: unknown): unknown {
    const mayBeItsFault =
      error instanceof HookladderError && ["command_failed", "handler_unreachable"].includes(error.code);
    if (!mayBeItsFault || !this.app || this.#explained.has(error)) return error;
    const death = this.app.death ? `\nThe application has ended with ${this.app.death}.` : "";
    const explained = this.app.failure(error.code, error.message + death);
    this.#explained.add(explained);
    return explained;
  }

  /** Every part is tried, whatever fails before it. */
  async close(): Promise<void> {
    this.waiting.resume();
    const needsApp = requestIn(this.settings.app.repair) !== undefined;
    const failures: unknown[] = [];
    for (const step of [
      () => this.crasher.landed(),
      () => this.outage.isBroken && (needsApp ? this.heal() : this.outage.repair()),
      () => this.outage.forget(),
      () => this.app?.close(),
      () => this.hooks.close(this.settings.projectFolder !== undefined || this.waiting.wasInterrupted),
      () => this.mirror?.close(),
      () => this.sim.close(),
      () => this.removeScratch(),
    ]) {
      await Promise.resolve()
        .then<unknown>(step)
        .catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  removeScratch(): void {
    const folder = this.#givens.scratchFolder;
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }

  /** A marker is no part of a scenario, so it must not set off a crash that is waiting for the next delivery. */
  #sendUnwatched(handler: Handler, event: OwnEvent): Promise<Sent> {
    return this.crasher.without(() => this.courier.sendWhole(handler, event, MARKER));
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#lastOrders.then(work);
    this.#lastOrders = done.catch(() => {});
    return done;
  }

  async #sendMarker(name: string): Promise<Probed | undefined> {
    const handler = this.handlers.get(name);
    if (!handler) return undefined;
    const order = await this.openOrder(handler);
    // Asked each time: a probe that counts every order says 0 only until one has been fulfilled.
    await this.effects?.requireUnfulfilled([order]);
    const event = await order.settle();
    for (const secret of [handler.secret, ...handler.formerSecrets]) {
      if ((await this.#sendUnwatched({ ...handler, secret }, event)).answer.acknowledged) return order;
    }
    return undefined;
  }
}
