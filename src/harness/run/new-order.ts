import { randomBytes } from "node:crypto";
import pMap from "p-map";
import type { Client } from "../../control/client/client.ts";
import type { SimulatorInternals } from "../../internals.ts";
import type { Hook, NewOrderCall } from "../../shared/config/app.ts";
import { cannotRun, codeOf, HookladderError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { StoredPayment } from "../../shared/payment.ts";
import { excerpt } from "../../shared/text.ts";
import type { AppDependencies } from "../app/environment.ts";
import { HOOKS_AT_ONCE, type HookCall, type Hooks } from "../app/hooks.ts";
import { settingName } from "../app/settings.ts";
import { Visitor } from "../app/steps/visitor.ts";
import { explainCalls, requireNoCallElsewhere } from "./no-payment.ts";
import { OrderFields } from "./order-fields.ts";
import { disagreement, type HookRun, type Order, orderStatedBy, paymentsOf, statedIdOf } from "./printed-order.ts";
import type { Traffic } from "./traffic.ts";

const ORDERS_IN_BATCH = 200;
/** A hook that repeats an order does so soon, and a search may go on for hours. */
const REMEMBERED_ORDERS = 10_000;

/** A real handler remembers the last run's ids. */
export const freshExternalId = () => `hookladder-${randomBytes(8).toString("hex")}`;

export type OrderDependencies = AppDependencies & {
  hooks: Hooks;
  sim: Client;
  internals: SimulatorInternals;
  traffic: Traffic;
};

type Made = { run: HookRun; payment?: StoredPayment };

/** How one order is made otherwise than usual. */
export interface Special extends Pick<HookCall, "edit"> {
  /** Takes the money of a payment that is charged as it is made. Without this it is kept waiting, as 3-D Secure would do. */
  onCharge?(id: string): Promise<unknown>;
}

/** Makes orders in the user's application, with its `new_order` hook. An order is the payment that its hook made. */
export class OrderMaker {
  /** How the first order whose payment had another price differed from it. */
  mispricing: string | undefined;
  readonly #name: string;
  readonly #seen = new Set<string>();
  readonly #fields: OrderFields;
  /** Undefined until the first order has shown whether several can be told apart. */
  #atOnce: number | undefined;

  constructor(
    private readonly hook: Hook<NewOrderCall>,
    private readonly dependencies: OrderDependencies,
  ) {
    this.#name = settingName(dependencies.settings, "new_order");
    this.#fields = new OrderFields(dependencies.internals.gateway);
  }

  /** Nothing else may make a payment meanwhile, since the new ones on the simulator are taken for the application's. */
  async make(count: number): Promise<Order[]> {
    const orders: Order[] = [];
    while (orders.length < count) {
      const size = this.#atOnce === HOOKS_AT_ONCE ? Math.min(count - orders.length, ORDERS_IN_BATCH) : 1;
      try {
        orders.push(...(await this.#makeBatch(size)));
      } catch (error) {
        // A hook that can't run beside itself, such as one that names orders by the second, gets to take turns.
        if (size === 1 || ["interrupted", "not_redirected"].includes(codeOf(error) ?? "")) throw error;
        this.#atOnce = 1;
      }
    }
    return orders;
  }

  async makeSpecial(special: Special): Promise<Order> {
    const callsBefore = this.dependencies.traffic.apiCalls;
    const { mispricing } = this;
    const order = await this.#orderOf((await this.#run(1, callsBefore, special))[0] as Made, callsBefore);
    this.mispricing = mispricing;
    return order;
  }

  forget(): void {
    this.#seen.clear();
  }

  async #makeBatch(count: number): Promise<Order[]> {
    const callsBefore = this.dependencies.traffic.apiCalls;
    const made = await this.#run(count, callsBefore);
    const { run, payment } = made[0] as Made;
    this.#atOnce ??= payment && this.#isPersonal(run) && paymentsOf(run, [payment]).length === 0 ? 1 : HOOKS_AT_ONCE;
    // The second order stays unpaid.
    const compared =
      payment && !statedIdOf(run) && this.#fields.isInDoubt(payment) ? await this.#run(1, callsBefore) : [];
    this.#fields.learn([...made, ...compared].flatMap((each) => each.payment ?? []));
    return Promise.all(made.map((each) => this.#orderOf(each, callsBefore)));
  }

  async #run(count: number, callsBefore: number, { edit, onCharge }: Special = {}): Promise<Made[]> {
    const { sim, internals, traffic, settings } = this.dependencies;
    const [newestBefore] = (await sim.payments.list({ limit: 1 })).data;
    internals.onCharge(onCharge ?? ((id) => internals.holding.amend(id, { details: { isChargeHeld: true } })));
    const runs = await pMap(Array.from({ length: count }), () => this.#runHook(callsBefore, edit), {
      concurrency: HOOKS_AT_ONCE,
      stopOnError: false,
    })
      .catch((error) => Promise.reject(error instanceof AggregateError ? error.errors[0] : error))
      .finally(() => internals.onCharge(undefined));
    const { data } = await sim.payments.list({ limit: Math.min(count * 4, LIMITS.pageSize) });
    const end = data.findIndex(({ id }) => id === newestBefore?.id);
    const payments = (end < 0 ? data : data.slice(0, end)).reverse().map(({ id }) => internals.payment(id));
    if (traffic.apiCalls === 0) requireNoCallElsewhere(settings, runs[0]?.output);
    if (payments.length === 0) return runs.map((run) => ({ run }));

    const isAnyOnes = payments.length === count && (count === 1 || !runs.some((run) => this.#isPersonal(run)));
    const made = runs.map((run, index) => {
      // A checkout page may make a payment each time that it is shown, and the buyer pays the last.
      const named = isAnyOnes ? [payments[index]] : paymentsOf(run, payments);
      return { run, payment: count === 1 || named.length === 1 ? named.at(-1) : undefined };
    });
    const pending = new Set(
      made.flatMap(({ payment }) => (payment && (payment.status === "pending" || onCharge) ? [payment] : [])),
    );
    if (pending.size === count) return made;
    const listed = payments
      .slice(0, 4)
      .map(({ publicId, status }) => `${publicId} (${status})`)
      .join(", ");
    const advice =
      payments.length > 1 ? " Of several, the order's is the one whose id or link is in the last answer." : "";
    throw cannotRun(
      "command_output",
      `${this.#name} has to create one payment and leave it unpaid. It created ${listed}.${advice}`,
    );
  }

  /** Whether it matters which of several payments is this run's. */
  #isPersonal(run: HookRun): boolean {
    const { hasCookies, saved } = run.visitor;
    const { probe } = this.dependencies.settings.app;
    const usesEmail = JSON.stringify([this.hook, probe]).match(/HOOKLADDER_(?:EMAIL|USERNAME)/) !== null;
    return hasCookies || usesEmail || Object.keys(saved).length > 0 || statedIdOf(run) !== undefined;
  }

  async #runHook(callsBefore: number, edit: HookCall["edit"]): Promise<HookRun> {
    const { sim, hooks, traffic } = this.dependencies;
    const visitor = new Visitor();
    if (typeof this.hook === "function") return { output: await this.hook(sim.url), visitor, trail: [], urls: [] };
    const result = await hooks.run(this.#name, this.hook, { visitor, edit, mayRedirect: true }).catch((error) => {
      // A step before the last has no reason to call the gateway.
      if (error instanceof HookladderError && error.code === "command_failed" && traffic.apiCalls > callsBefore)
        error.message = [error.message, ...this.#explainCalls(callsBefore)].join("\n");
      throw error;
    });
    if (result.failure)
      throw cannotRun("command_failed", [result.failure, ...this.#explainCalls(callsBefore)].join("\n"));
    Object.assign(visitor.saved, result.saved);
    return { ...result, visitor };
  }

  async #orderOf({ run, payment }: Made, callsBefore: number): Promise<Order> {
    const order = payment ? await this.#pendingOrder(run, payment) : this.#statedOrder(run, callsBefore);
    const key = order.external_id ?? order.payment_id ?? "";
    const name = statedIdOf(run) ?? key;
    const repeated = [name, key].find((id) => this.#seen.has(id));
    if (repeated !== undefined)
      throw cannotRun(
        "command_output",
        `${this.#name} gave the order "${excerpt(repeated)}" twice. It has to make a fresh one each time.`,
      );
    if (this.#seen.size >= REMEMBERED_ORDERS) this.forget();
    this.#seen.add(name).add(key);
    // Any other run may have been paired with another run's payment.
    const visitor = this.#isPersonal(run) || !order.external_id ? run.visitor : undefined;
    this.dependencies.buyers.add(key, { name, visitor });
    return order;
  }

  async #pendingOrder(run: HookRun, payment: StoredPayment): Promise<Order> {
    const { publicId: payment_id, amount, currency, mode } = payment;
    let { externalId } = payment;
    if (this.#fields.of(payment)) {
      externalId = statedIdOf(run) ?? this.#fields.valueIn(payment) ?? payment_id;
      if (externalId !== payment.externalId)
        await this.dependencies.internals.holding.amend(payment_id, { externalId });
    }
    const differing = disagreement(run, payment);
    this.mispricing ??= differing && `${this.#name} ${differing}`;
    return { payment_id, external_id: externalId ?? undefined, amount, currency, mode, isPending: true };
  }

  #statedOrder(run: HookRun, callsBefore: number): Order {
    const order = orderStatedBy(run);
    if (typeof order !== "string") return order;
    const wanted = `${this.#name} has to end with a line like {"external_id": "order-1", "amount": 150000}; ${order}`;
    const calls = this.#explainCalls(callsBefore);
    const trail = run.trail.map((line) => `  ${line}`);
    const lines = [
      ...(calls.length > 0 ? [`${this.#name} made no payment${trail.length > 0 ? ":" : "."}`, ...trail, ...calls] : []),
      calls.length > 0 ? `Otherwise, ${wanted}` : wanted,
    ];
    throw cannotRun("command_output", this.dependencies.environment.mask(lines.join("\n")));
  }

  #explainCalls(callsBefore: number): string[] {
    const { settings, sim, traffic } = this.dependencies;
    const calls = traffic.callsSince(callsBefore);
    if (calls.length === 0 && traffic.apiCalls > 0) return ["It made no call to the gateway this time."];
    return explainCalls(settings, sim.url, calls);
  }
}
