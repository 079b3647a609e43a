import { badInput, cannotRun, notFound } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { exactDuration, HOUR_MS } from "../../shared/time.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import { settingName } from "../app/settings.ts";
import { freshExternalId } from "../run/new-order.ts";
import type { Order } from "../run/printed-order.ts";
import { takesAway } from "./outline.ts";
import { type Actions, actionOf } from "./schema.ts";
import type { ScenarioOrder, ScenarioState } from "./state.ts";

type Own = Pick<Actions["pay"], "mode" | "amount" | "currency" | "external_id" | "payment_id" | "order">;

type NextOrder = ScenarioOrder & { isPending?: boolean };

/** One that is added later can still get a payment. */
const realEndpoints = ({ outline, usualMode }: ScenarioState, mode: Mode): string[] =>
  outline.realEndpoints.filter(([, spec]) => (spec.mode ?? usualMode) === mode).map(([name]) => name);

/** Has the probe say that orders are unfulfilled, at each real handler whose effects will be counted. */
async function proveFresh(
  { context, outline }: ScenarioState,
  orders: ScenarioOrder[],
  endpoints: string[],
): Promise<void> {
  const probed = endpoints
    .filter(outline.countsEffectsAt)
    .flatMap((endpoint) => orders.map((order) => ({ ...order, endpoint })));
  // Without the hook, an id may be the scenario's own, and another scenario's too.
  if (context.settings.app.new_order) await context.effects?.spotCheckUnfulfilled(probed);
  else await context.effects?.requireUnfulfilled(probed);
}

async function applicationOrders(play: ScenarioState, count: number): Promise<Order[]> {
  const { context, ordersAhead } = play;
  const ahead = ordersAhead.splice(0, count);
  for (const { isPending, payment_id = "" } of ahead) {
    if (isPending) context.internals.expireIn(payment_id, play.lifetimes.get(payment_id) ?? HOUR_MS);
  }
  return ahead.length === count
    ? ahead
    : [...ahead, ...((await context.orders.fromApplication(count - ahead.length)) ?? [])];
}

/** The step's own values, under those of the application's orders. */
async function freshOrders(play: ScenarioState, own: Own, count: number): Promise<NextOrder[]> {
  const { context, gateway } = play;
  const { mode = play.usualMode } = own;
  const endpoints = realEndpoints(play, mode);
  // A payment that can't reach the application needs no order there.
  const isOwn = endpoints.length > 0 && context.settings.app.new_order !== undefined;
  const areProven = isOwn && play.ordersAhead.length >= count;
  const made = isOwn ? await applicationOrders(play, count) : Array.from({ length: count }, (): Order => ({}));
  const orders = made.map((order) => {
    if (order.mode && order.mode !== mode) {
      throw cannotRun(
        "command_output",
        `${settingName(context.settings, "new_order")} made a ${order.mode} order, but this step is in ${mode} mode. Check the application's API key.`,
      );
    }
    return {
      isPending: order.isPending,
      mode,
      external_id: order.external_id ?? (order.isPending ? "" : (own.external_id ?? freshExternalId())),
      payment_id: order.payment_id ?? own.payment_id ?? gateway.ids.payment.make(mode),
      amount: order.amount ?? own.amount,
      currency: order.currency ?? own.currency,
    };
  });
  if (!areProven && !context.faults.isDown() && !play.isHurried) await proveFresh(play, orders, endpoints);
  return orders;
}

/** An `external_id` that has come before, or `order`, asks for another payment for that order. */
async function nextOrders(play: ScenarioState, own: Own, count: number): Promise<NextOrder[]> {
  const named = own.order === undefined ? undefined : play.payments.get(own.order);
  if (named && named.length > 1) throw badInput(`"${own.order}" names several orders, and \`order\` needs one.`);
  const earlier = named?.[0] ?? (own.external_id === undefined ? undefined : play.orders.get(own.external_id));
  if (!earlier && own.external_id === undefined) return freshOrders(play, own, count);

  const fresh = earlier ? [] : await freshOrders(play, own, 1);
  const order = earlier ?? fresh[0];
  if (!order) return [];
  if (own.external_id !== undefined) play.orders.set(own.external_id, order);
  // The application's amount replaced the first step's, so it replaces a repeated step's too.
  const keepsAmount = named === undefined && play.context.settings.app.new_order !== undefined;
  const again = (): NextOrder => ({
    external_id: order.external_id,
    payment_id: own.payment_id ?? play.gateway.ids.payment.make(own.mode ?? order.mode),
    amount: keepsAmount ? order.amount : (own.amount ?? order.amount),
    currency: own.currency ?? order.currency,
    mode: own.mode ?? order.mode,
  });
  return [...fresh, ...Array.from({ length: count - fresh.length }, again)];
}

export async function pay(
  play: ScenarioState,
  { as, count = 1, order: earlier, ...payment }: Actions["pay"],
): Promise<void> {
  const orders = await nextOrders(play, { ...payment, order: earlier }, count);
  if (as) play.payments.set(as, orders);
  for (const { isPending, ...order } of orders) {
    play.context.waiting.signal.throwIfAborted();
    if (isPending)
      await play.sim.payments.settle(order.payment_id, {
        outcome: payment.outcome,
        method: payment.method,
        set: payment.set,
      });
    else await play.sim.pay({ ...payment, ...order });
    play.made.push({ ...order, name: as });
  }
}

export async function create(play: ScenarioState, { as, expires_in, ...payment }: Actions["create"]): Promise<void> {
  const orders = await nextOrders(play, payment, 1);
  for (const { isPending, ...order } of orders) {
    if (!isPending)
      await play.sim.payments.create({
        ...payment,
        ...order,
        ...(expires_in && { expires_in: exactDuration(expires_in) }),
      });
    play.made.push({ ...order, name: as });
  }
  if (as) play.payments.set(as, orders);
}

export async function settle(
  { sim, payments, paidLate, context }: ScenarioState,
  { payment, as, ...settlement }: Actions["settle"],
): Promise<void> {
  const newest = async () =>
    (await sim.payments.list({ status: "pending", limit: 1 })).data.map(
      ({ id, external_id, amount, currency, mode }) => ({
        payment_id: id,
        external_id: external_id ?? "",
        amount,
        currency,
        mode,
      }),
    );
  const orders = payment ? (payments.get(payment) ?? []) : await newest();
  if (orders.length === 0) throw notFound("There is no pending payment to settle.");
  if (as) payments.set(as, orders);
  for (const { payment_id } of orders) {
    const { status } = context.internals.payment(payment_id);
    if (status === "expired" || status === "failed") paidLate.set(payment_id, [status]);
    await sim.payments.settle(payment_id, settlement);
  }
}

/**
 * A buyer orders before the application goes down, and pays after. So a step that takes it away makes those orders
 * first. So does one that doesn't wait, or making the next order would be the wait.
 */
export async function orderAhead(play: ScenarioState, index: number): Promise<void> {
  const { context, scenario, ordersAhead } = play;
  const step = scenario.placed[index]?.step;
  if (!step || !(takesAway(step) || step.wait === false) || context.faults.isDown()) return;
  let count = -ordersAhead.length;
  const down = { app: false, dependency: false, api: false };
  for (const { step: next } of scenario.placed.slice(index)) {
    const action = actionOf(next);
    if (action === "heal") break;
    if (action === "break" || action === "repair") down.dependency = action === "break";
    else if (action === "api_fault" || action === "clear_api_fault") down.api = action === "api_fault";
    else if (takesAway(next) || action === "start" || action === "restart") down.app = takesAway(next);
    if (next.create || (next.pay && next.pay.order === undefined)) count += next.pay?.count ?? 1;
    if (!Object.values(down).includes(true) && next.wait !== false) break;
  }
  const orders = (count > 0 && (await context.orders.fromApplication(count))) || [];
  const probed = orders.map(({ external_id = "", payment_id = "" }) => ({ external_id, payment_id }));
  await proveFresh(play, probed, realEndpoints(play, play.usualMode));
  for (const { isPending, payment_id = "" } of orders) {
    if (!isPending) continue;
    // Its time starts when a step uses it.
    const { createdAt, expiresAt } = context.internals.payment(payment_id);
    play.lifetimes.set(payment_id, expiresAt - createdAt);
    context.internals.expireIn(payment_id, LIMITS.durationMs);
  }
  ordersAhead.push(...orders);
  // A gateway may tell of a payment as it is made, and that isn't what this step is aimed at.
  if (orders.length > 0 && !play.isHurried) await play.quiesce();
}
