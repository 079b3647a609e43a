import type { Gateway } from "../../gateways/gateway.ts";
import type { Handler } from "../app/handlers.ts";
import { HOOKS_AT_ONCE } from "../app/hooks.ts";
import type { EffectWatcher } from "../observe/effects.ts";
import type { TestContext } from "../run/context.ts";
import type { HeldEvent, OpenOrder } from "../run/orders.ts";
import type { Sent, Tampering } from "../run/requests.ts";
import type { OrderRecord } from "../verdict/record.ts";

/** Orders are made ahead, several at once. An audit of one check shouldn't leave many unused, so the batches grow. */
const LARGEST_BATCH = 2 * HOOKS_AT_ONCE;

/** What the checks of one audit share. */
export class Session {
  /** As it is being tested, which a diagnosis may have changed. */
  handler: Handler;
  /** Set once the probe has shown a genuine payment take effect. */
  counting: { watcher: EffectWatcher; genuine: OpenOrder } | undefined;
  /** The check whose request first went unanswered. */
  firstHang: string | undefined;
  /** Why counts can't be used, if so. */
  uncounted: string | undefined;

  areBooksOff = false;
  /** Each check's latest run. */
  readonly runs = new Map<string, { orders: (OrderRecord & { order: OpenOrder })[] }>();
  /** Those of the latest count, unless the application has been started since. */
  readonly lastCounted = new Set<OrderRecord>();
  readonly #spareOrders: OpenOrder[] = [];
  #batch = 1;
  #refill: Promise<void> | undefined;
  #takesCurrentAlone: Promise<boolean> | undefined;

  constructor(
    readonly context: TestContext,
    handler: Handler,
    /** The words that repeat this audit, for `--only` to follow. */
    readonly command: string,
  ) {
    this.handler = handler;
  }

  get gateway(): Gateway {
    return this.handler.gateway ?? this.context.gateway;
  }

  adopt(handler: Handler): void {
    this.handler = handler;
    this.context.handlers.set(handler.name, handler);
    this.dropSpareOrders();
  }

  stopCounting(why: string): void {
    this.uncounted = why;
    this.counting = undefined;
  }

  /** An application that keeps them in memory has lost them at a restart. */
  dropSpareOrders(): void {
    this.#spareOrders.length = 0;
    this.lastCounted.clear();
  }

  /** For orders that nothing was done with. */
  takeBack(orders: OpenOrder[]): void {
    this.#spareOrders.push(...orders);
  }

  async orders(count: number): Promise<OpenOrder[]> {
    const spare = this.#spareOrders.splice(0, count);
    return spare.length < count
      ? [...spare, ...(await this.context.orders.open(count - spare.length, this.handler))]
      : spare;
  }

  async order(isOwn = true): Promise<OpenOrder> {
    if (!isOwn) return this.context.orders.openOne(this.handler, true);
    if (this.#spareOrders.length === 0) {
      // Checks that overlap wait for the same batch.
      this.#refill ??= this.context.orders
        .open(this.#batch, this.handler)
        .then((orders) => this.takeBack(orders))
        .finally(() => {
          this.#refill = undefined;
          this.#batch = Math.min(this.#batch * 3, LARGEST_BATCH);
        });
      await this.#refill;
    }
    return this.#spareOrders.shift() ?? this.order();
  }

  send(event: HeldEvent, tampering?: Tampering, deadlineMs?: number): Promise<Sent> {
    return this.context.sender.send(this.handler, event, tampering, deadlineMs);
  }

  /** Whether the handler can do without the deprecated header. */
  takesRequestsWithout(deprecatedHeader: string): Promise<boolean> {
    this.#takesCurrentAlone ??= (async () => {
      const event = await (await this.order()).settle();
      return (await this.send(event, { headers: { [deprecatedHeader]: null } })).answer.acknowledged;
    })();
    return this.#takesCurrentAlone;
  }
}
