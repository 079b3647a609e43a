import { amountText, type Gateway } from "../gateways/gateway.ts";
import type { State } from "../gateways/model/command.ts";
import type { Period, SubscriptionFacts, Subscriptions } from "../gateways/model/subscriptions.ts";
import { LIMITS } from "../shared/limits.ts";
import { isoTime } from "../shared/time.ts";
import type { Subscription, SubscriptionDetail } from "./responses.ts";
import { isoOrNull } from "./views.ts";

const periodView = ({ start, end }: Period) => ({ period_start: isoTime(start), period_end: isoTime(end) });

export function subscriptionView(facts: SubscriptionFacts, gateway: Gateway, state: State): Subscription {
  const { id, mode, status, email, items, currency, interval, clockId } = facts;
  const amount = items.reduce((sum, { unitAmount, quantity }) => sum + unitAmount * quantity, 0);
  return {
    id,
    mode,
    status,
    customer_id: facts.customerId,
    email,
    items: items.map(({ price, name, quantity }) => ({ price, name, quantity })),
    amount,
    currency,
    amount_text: amountText(gateway, amount, currency),
    interval,
    ...periodView(facts.period),
    trial_ends_at: isoOrNull(facts.trialEndsAt),
    cancel_at: isoOrNull(facts.cancelAt),
    ended_at: isoOrNull(facts.endedAt),
    created_at: isoTime(facts.createdAt),
    fails_next: facts.failsNext,
    clock_id: clockId,
    now: isoTime(state.timeOn(clockId) ?? facts.createdAt),
  };
}

export function subscriptionDetailView(
  facts: SubscriptionFacts,
  played: Subscriptions,
  gateway: Gateway,
  state: State,
): SubscriptionDetail {
  const invoices = played.invoicesOf(state, facts.id, LIMITS.pageSize + 1);
  const stored = state.eventsOf(facts.id, LIMITS.shownEvents + 1);
  const events = new Map(stored.slice(0, LIMITS.shownEvents).map((event) => [event.id, event]));
  return {
    ...subscriptionView(facts, gateway, state),
    invoices: invoices
      .slice(0, LIMITS.pageSize)
      .map(({ id, status, reason, amount, period, attempts, paymentId, createdAt }) => ({
        id,
        status,
        reason,
        amount,
        amount_text: amountText(gateway, amount, facts.currency),
        ...periodView(period),
        attempts,
        payment_id: paymentId,
        created_at: isoTime(createdAt),
      })),
    events: [...events.values()].map((event) => ({
      id: event.id,
      type: event.type,
      at: isoTime(played.timeOf(event)),
    })),
    has_more: invoices.length > LIMITS.pageSize || stored.length > LIMITS.shownEvents,
  };
}
