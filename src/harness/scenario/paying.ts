import { badInput, cannotRun, notFound } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { exactDuration, HOUR_MS } from "../../shared/time.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import type { Order } from "../app/orders.ts";
import { freshExternalId } from "../app/orders.ts";
import { takesAway } from "./outline.ts";
import type { Actions } from "./schema.ts";
import { actionOf } from "./schema.ts";
import type { Stage, StagedOrder } from "./stage.ts";

type Own = Pick<Actions["pay"], "mode" | "amount" | "currency" | "external_id" | "payment_id" | "order">;

type NextOrder = StagedOrder & { isPending?: boolean };

/** One that is added later can still get a payment. */
const realEndpoints = ({ outline, usualMode }: Stage, mode: Mode): string[] =>
  outline.realEndpoints.filter(([, spec]) => (spec.mode ?? usualMode) === mode).map(([name]) => name);

/** Has the probe say that orders are unfulfilled, at each real handler whose effects will be counted. */
async function proveFresh({ rig, outline }: Stage, orders: StagedOrder[], endpoints: string[]): Promise<void> {
  await rig.effects?.requireUnfulfilled(
    endpoints.filter(outline.countsEffectsAt).flatMap((endpoint) => orders.map((order) => ({ ...order, endpoint }))),
  );
}

async function applicationOrders(stage: Stage, count: number): Promise<Order[]> {
  const { rig, ordersAhead } = stage;
  const ahead = ordersAhead.splice(0, count);
  for (const { isPending, payment_id = "" } of ahead) {
    if (isPending) rig.internals.expireIn(payment_id, stage.lifetimes.get(payment_id) ?? HOUR_MS);
  }
  return ahead.length === count ? ahead : [...ahead, ...((await rig.applicationOrders(count - ahead.length)) ?? [])];
}

/** The step's own values, under those of the application's orders. */
async function freshOrders(stage: Stage, own: Own, count: number): Promise<NextOrder[]> {
  const { rig, gateway } = stage;
  const { mode = stage.usualMode } = own;
  const endpoints = realEndpoints(stage, mode);
  // A payment that can't reach the application needs no order there.
  const isOwn = endpoints.length > 0 && rig.settings.app.new_order !== undefined;
  const areProven = isOwn && stage.ordersAhead.length >= count;
  const made = isOwn ? await applicationOrders(stage, count) : Array.from({ length: count }, (): Order => ({}));
  const orders = made.map((order) => {
    if (order.mode && order.mode !== mode) {
      throw cannotRun(
        "command_output",
        `${rig.named("new_order")} made a ${order.mode} order, but this step is in ${mode} mode. Check the application's API key.`,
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
  if (!areProven && !rig.isDownOnPurpose && !stage.isHurried) await proveFresh(stage, orders, endpoints);
  return orders;
}

/** An `external_id` that has come before, or `order`, asks for another payment for that order. */
async function nextOrders(stage: Stage, own: Own, count: number): Promise<NextOrder[]> {
  const named = own.order === undefined ? undefined : stage.payments.get(own.order);
  if (named && named.length > 1) throw badInput(`"${own.order}" names several orders, and \`order\` needs one.`);
  const earlier = named?.[0] ?? (own.external_id === undefined ? undefined : stage.orders.get(own.external_id));
  if (!earlier && own.external_id === undefined) return freshOrders(stage, own, count);

  const fresh = earlier ? [] : await freshOrders(stage, own, 1);
  const order = earlier ?? fresh[0];
  if (!order) return [];
  if (own.external_id !== undefined) stage.orders.set(own.external_id, order);
  // The application's amount replaced the first step's, so it replaces a repeated step's too.
  const keepsAmount = named === undefined && stage.rig.settings.app.new_order !== undefined;
  const again = (): NextOrder => ({
    external_id: order.external_id,
    payment_id: own.payment_id ?? stage.gateway.ids.payment.make(own.mode ?? order.mode),
    amount: keepsAmount ? order.amount : (own.amount ?? order.amount),
    currency: own.currency ?? order.currency,
    mode: own.mode ?? order.mode,
  });
  return [...fresh, ...Array.from({ length: count - fresh.length }, again)];
}

export async function pay(stage: Stage, { as, count = 1, order: earlier, ...payment }: Actions["pay"]): Promise<void> {
  const orders = await nextOrders(stage, { ...payment, order: earlier }, count);
  if (as) stage.payments.set(as, orders);
  for (const { isPending, ...order } of orders) {
    stage.rig.waiting.signal.throwIfAborted();
    if (isPending)
      await stage.sim.payments.settle(order.payment_id, {
        outcome: payment.outcome,
        method: payment.method,
        set: payment.set,
      });
    else await stage.sim.pay({ ...payment, ...order });
    stage.made.push({ ...order, name: as });
  }
}

export async function create(stage: Stage, { as, expires_in, ...payment }: Actions["create"]): Promise<void> {
  const orders = await nextOrders(stage, payment, 1);
  for (const { isPending, ...order } of orders) {
    if (!isPending)
      await stage.sim.payments.create({
        ...payment,
        ...order,
        ...(expires_in && { expires_in: exactDuration(expires_in) }),
      });
    stage.made.push({ ...order, name: as });
  }
  if (as) stage.payments.set(as, orders);
}

export async function settle(
  { sim, payments, paidLate, rig }: Stage,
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
    if (["expired", "failed"].includes(rig.internals.payment(payment_id).status)) paidLate.add(payment_id);
    await sim.payments.settle(payment_id, settlement);
  }
}

/**
 * A buyer orders before the application goes down, and pays after. So a step that takes it away makes those orders
 * first. So does one that doesn't wait, or making the next order would be the wait.
 */
export async function orderAhead(stage: Stage, index: number): Promise<void> {
  const { rig, scenario, ordersAhead } = stage;
  const step = scenario.placed[index]?.step;
  if (!step || !(takesAway(step) || step.wait === false) || rig.isDownOnPurpose) return;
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
  const orders = (count > 0 && (await rig.applicationOrders(count))) || [];
  const probed = orders.map(({ external_id = "", payment_id = "" }) => ({ external_id, payment_id }));
  await proveFresh(stage, probed, realEndpoints(stage, stage.usualMode));
  for (const { isPending, payment_id = "" } of orders) {
    if (!isPending) continue;
    // Its time starts when a step uses it.
    const { createdAt, expiresAt } = rig.internals.payment(payment_id);
    stage.lifetimes.set(payment_id, expiresAt - createdAt);
    rig.internals.expireIn(payment_id, LIMITS.durationMs);
  }
  ordersAhead.push(...orders);
  // A gateway may tell of a payment as it is made, and that isn't what this step is aimed at.
  if (orders.length > 0 && !stage.isHurried) await stage.quiesce();
}
