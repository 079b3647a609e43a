import { randomBytes } from "node:crypto";
import pMap from "p-map";
import * as z from "zod";
import type { Client } from "../../control/client/client.ts";
import type { NewOrderHook } from "../../shared/config/app.ts";
import { cannotRun, codeOf } from "../../shared/errors.ts";
import { parseAmount } from "../../shared/input/amount.ts";
import * as field from "../../shared/input/fields.ts";
import { parseBoolean } from "../../shared/input/scalars.ts";
import { check, refusalOf } from "../../shared/input/validate.ts";
import { isTree } from "../../shared/paths.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { excerpt } from "../../shared/text.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import { valueIn } from "../app/hook-text.ts";
import { HOOKS_AT_ONCE, type Hooks } from "../app/hooks.ts";
import { type RunSettings, settingName } from "../app/settings.ts";
import { howToRedirect, requireNoCallElsewhere } from "./redirection.ts";
import type { Traffic } from "./traffic.ts";

/** An unpaid order in the user's application. */
export interface Order {
  external_id?: string;
  payment_id?: string;
  amount?: number;
  currency?: string;
  mode?: Mode;
  /** Set when the application has made the payment on the simulator. */
  isPending?: boolean;
}

const ORDERS_IN_BATCH = 200;
/** A hook that repeats an order does so soon, and a search may go on for hours. */
const REMEMBERED_ORDERS = 10_000;

const printedOrder = z.object({
  external_id: z.union([field.label.min(1), z.int().transform(String)]),
  // A DECIMAL column prints as "150000.00".
  amount: field.orText((text) => parseAmount(text.replace(/^(\d{4,})\.00$/, "$1")), field.amount),
  payment_id: field.paymentId.nullish().transform((id) => id ?? undefined),
  currency: field.currency.nullish().transform((code) => code ?? undefined),
  livemode: field.orText(parseBoolean, z.boolean()).nullish(),
});

/** A real handler remembers the last run's ids. */
export const freshExternalId = () => `hookladder-${randomBytes(8).toString("hex")}`;

export type OrderDependencies = { settings: RunSettings; hooks: Hooks; sim: Client; traffic: Traffic };

/** Makes orders in the user's application, with its `new_order` hook. */
export class OrderMaker {
  readonly #name: string;
  readonly #seen = new Set<string>();
  #atOnce = HOOKS_AT_ONCE;

  constructor(
    private readonly hook: NewOrderHook,
    private readonly dependencies: OrderDependencies,
  ) {
    this.#name = settingName(dependencies.settings, "new_order");
  }

  /** Nothing else may make a payment meanwhile, since the new ones on the simulator are taken for the application's. */
  async make(count: number): Promise<Order[]> {
    const orders: Order[] = [];
    while (orders.length < count) {
      const size = Math.min(count - orders.length, ORDERS_IN_BATCH);
      try {
        orders.push(...(await this.#makeBatch(size)));
      } catch (error) {
        // A hook that can't run beside itself, such as one that names orders by the second, gets to take turns.
        if (size === 1 || this.#atOnce === 1 || ["interrupted", "not_redirected"].includes(codeOf(error) ?? ""))
          throw error;
        this.#atOnce = 1;
      }
    }
    return orders;
  }

  forget(): void {
    this.#seen.clear();
  }

  async #makeBatch(count: number): Promise<Order[]> {
    const { sim, traffic, settings } = this.dependencies;
    const [newestBefore] = (await sim.payments.list({ limit: 1 })).data;
    const callsBefore = traffic.apiCalls;
    const outputs = await pMap(Array.from({ length: count }), () => this.#runHook(callsBefore), {
      concurrency: this.#atOnce,
      stopOnError: this.#atOnce === 1,
    }).catch((error) => Promise.reject(error instanceof AggregateError ? error.errors[0] : error));
    const { data } = await sim.payments.list({ limit: count + 1 });
    const end = data.findIndex(({ id }) => id === newestBefore?.id);
    const made = (end < 0 ? data : data.slice(0, end)).reverse();
    if (made.length > 0 && (made.length !== count || made.some(({ status }) => status !== "pending"))) {
      throw cannotRun(
        "command_output",
        `${this.#name} has to create one payment and leave it unpaid; it created several, or paid one.`,
      );
    }
    if (traffic.apiCalls === 0) requireNoCallElsewhere(settings, outputs[0]);
    const orders: Order[] =
      made.length === 0
        ? outputs.map((output) => this.#read(output, callsBefore))
        : made.map(({ id, external_id, amount, currency, mode }) => ({
            payment_id: id,
            external_id: external_id ?? undefined,
            amount,
            currency,
            mode,
            isPending: true,
          }));
    for (const { external_id, payment_id = "" } of orders) {
      const id = external_id ?? payment_id;
      if (this.#seen.has(id))
        throw cannotRun(
          "command_output",
          `${this.#name} gave the order "${excerpt(id)}" twice. It has to make a fresh one each time.`,
        );
      if (this.#seen.size === REMEMBERED_ORDERS) this.forget();
      this.#seen.add(id);
    }
    return orders;
  }

  async #runHook(callsBefore: number): Promise<unknown> {
    const { sim, hooks } = this.dependencies;
    if (typeof this.hook !== "string") return this.hook(sim.url);
    const { output, failure } = await hooks.run(this.#name, this.hook, { mayRedirect: true });
    if (failure) throw cannotRun("command_failed", [failure, this.#apiHint(callsBefore)].filter(Boolean).join("\n"));
    return output;
  }

  #read(given: unknown, callsBefore: number): Order {
    const value = typeof given === "string" ? valueIn(given) : given;
    const result = check(printedOrder, value);
    if ("value" in result) {
      const { livemode, ...order } = result.value;
      return { ...order, mode: livemode === undefined || livemode === null ? undefined : livemode ? "live" : "test" };
    }
    const cause = isTree(value)
      ? refusalOf(result.problems).message.replaceAll("\n", "; ")
      : `it was "${excerpt(String(value))}"`;
    const wanted = `${this.#name} has to end with a line like {"external_id": "order-1", "amount": 150000}; ${cause}`;
    const hint = this.#apiHint(callsBefore);
    throw cannotRun("command_output", hint ? `${hint}\nOtherwise, ${wanted}` : wanted);
  }

  /** What the payment API has to say about an order that wasn't made. */
  #apiHint(callsBefore: number): string | undefined {
    const { sim, traffic, settings } = this.dependencies;
    const [{ simulator, server }, { apiCalls: count, lastApiCall: last }] = [settings, traffic];
    if (!simulator.gateway.api) return undefined;
    if (count === callsBefore || !last) {
      return `No request reached this simulator at ${server ?? sim.url}. If the application creates its payments at the gateway, ${howToRedirect(settings)}.`;
    }
    const call = `${last.method} ${excerpt(last.url)} with ${last.status}`;
    if (!isSuccess(last.status))
      return `The simulator refused the application's ${call}.${last.status === 401 ? " Its key should be HOOKLADDER_API_KEY." : ""}`;
    return `The simulator answered the application's ${call}. If it is the host in the checkout link that it objects to, set that with --public-url.`;
  }
}
