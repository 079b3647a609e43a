import type { Gateway } from "../../../gateways/gateway.ts";
import { type RunSettings, sellsOnlySubscriptions } from "../../app/settings.ts";
import { asPayments, besideOrders } from "./as-payments.ts";
import type { SubscriberCheck } from "./check.ts";
import { ending } from "./ending.ts";
import { giving } from "./giving.ts";
import { lateness } from "./lateness.ts";

export function checksOfSubscribers({ model: { subscriptions }, title }: Gateway): SubscriberCheck[] {
  if (!subscriptions) return [];
  const { signup, renewal, recovery, trial, planChange } = giving(subscriptions);
  const { neverPaid, dunning, cancelLater, cancelNow, reversal } = ending(subscriptions);
  const { staleEvent, resubscribe } = lateness(subscriptions);
  const all = [
    signup,
    neverPaid,
    renewal,
    dunning,
    recovery,
    cancelLater,
    cancelNow,
    staleEvent,
    resubscribe,
    trial,
    planChange,
    reversal,
  ];
  return all.map((check) => ({ group: "subscriptions", weight: `${title} can really send this.`, ...check }));
}

export function subscriberChecksFor(settings: RunSettings, gateway: Gateway): SubscriberCheck[] {
  if (!settings.app.subscribe) return [];
  return [
    ...checksOfSubscribers(gateway),
    ...(sellsOnlySubscriptions(settings) ? asPayments(gateway) : besideOrders(gateway)),
  ];
}
