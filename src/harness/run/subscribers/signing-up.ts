// The application's hooks, and the buyer's part at the gateway.

import type { GatewayEvent } from "../../../gateways/event.ts";
import type { Subscriptions } from "../../../gateways/model/subscriptions.ts";
import { cannotRun } from "../../../shared/errors.ts";
import type { StepsResult } from "../../app/steps/steps.ts";
import type { Visitor } from "../../app/steps/visitor.ts";
import type { TestContext } from "../context.ts";
import { explainCalls, requireNoCallElsewhere } from "../no-payment.ts";
import type { Tampering } from "../requests.ts";
import { signable } from "../requests.ts";
import type { Move } from "./history.ts";

/** More than one hook makes. */
const NEW_PAYMENTS = 10;

export const NOT_SUBSCRIBED = "not_subscribed";

export function subscriptionsOf({ gateway }: TestContext): Subscriptions {
  if (!gateway.model.subscriptions) throw new Error("Subscribers need a gateway with subscriptions.");
  return gateway.model.subscriptions;
}

export async function join(context: TestContext, visitor: Visitor): Promise<void> {
  const hook = context.settings.app.new_subscriber;
  if (!hook) return;
  const { failure, saved } = await context.hooks.run("app.new_subscriber", hook, { visitor, mayRedirect: true });
  if (failure) throw cannotRun("command_failed", failure);
  Object.assign(visitor.saved, saved);
}

/** Runs `app.subscribe`. Gives the checkout that it opened, if it opened one, and what to throw if it did nothing. */
export async function begin(context: TestContext, visitor: Visitor) {
  const { hooks, settings, internals, traffic, sim, environment } = context;
  const newest = (count: number) => internals.ownClocks.state.payments({}, count);
  const [[before], callsBefore] = [newest(1), traffic.apiCalls];
  const result: StepsResult = await hooks.run("app.subscribe", settings.app.subscribe ?? "", {
    visitor,
    mayRedirect: true,
  });
  Object.assign(visitor.saved, result.saved);
  if (traffic.apiCalls === 0) requireNoCallElsewhere(settings, result.output);
  const checkout = newest(NEW_PAYMENTS).find(
    (each) => each.id > (before?.id ?? 0) && subscriptionsOf(context).testing.isCheckout(each),
  );
  const calls = traffic.callsSince(callsBefore);
  const refusal = () => {
    const lines = [
      result.failure ?? "app.subscribe opened no checkout in subscription mode, and made no subscription:",
      ...(result.failure ? [] : result.trail.map((line) => `  ${line}`)),
      ...(calls.length > 0 || traffic.apiCalls === 0 ? explainCalls(settings, sim.url, calls) : []),
    ];
    return cannotRun(NOT_SUBSCRIBED, environment.mask(lines.join("\n")));
  };
  return { checkoutId: checkout?.publicId, refusal };
}

export function forgeryOf({ gateway }: TestContext, how: NonNullable<Move["forged"]>, event: GatewayEvent): Tampering {
  const { signer } = gateway;
  const label = `${event.type}, forged (${how})`;
  if (how === "unsigned") return { label, signature: null };
  if (how === "wrong-secret") return { label, secrets: [signer.newSecret()] };
  if (how === "stale") return { label, skewMs: -12 * (signer.traits.tolerance.behindMs ?? 0) };
  return { label, signedAs: signable(gateway, { ...event, payload: { ...event.payload, data: {} } }) };
}
