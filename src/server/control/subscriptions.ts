import * as requests from "../../control/requests.ts";
import { subscriptionDetailView, subscriptionView } from "../../control/subscription-views.ts";
import type { Engine } from "../../engine/engine.ts";
import { DEFAULT_PAGE_SIZE } from "../../engine/log/delivery-log.ts";
import type { SubscriptionAction, SubscriptionFacts, Subscriptions } from "../../gateways/model/subscriptions.ts";
import { badInput, conflict, invalidField, notFound } from "../../shared/errors.ts";
import { hasEnded } from "../../shared/subscription.ts";
import { type Route, route } from "../route.ts";

export function subscriptionRoutes({ state, commands, clock, settings }: Engine): Route[] {
  function played(): Subscriptions {
    const { model, title } = settings.gateway;
    if (!model.subscriptions) throw badInput(`The subscriptions of ${title} aren't simulated.`, "not_simulated");
    return model.subscriptions;
  }

  function find(id: string): SubscriptionFacts {
    const found = played().find(state, id);
    if (!found) throw notFound(`No subscription ${id}.`);
    return found;
  }

  const view = (facts: SubscriptionFacts) => subscriptionView(facts, settings.gateway, state);

  async function act(id: string, action: SubscriptionAction) {
    await commands.run(played().act(find(id).id, action));
    return view(find(id));
  }

  async function renew(id: string) {
    const { status, clockId, period } = find(id);
    if (clockId) throw conflict("not_allowed", `The subscription ${id} is on the clock ${clockId}. Advance that one.`);
    if (hasEnded({ status }) || status === "paused" || status === "incomplete")
      throw conflict("not_allowed", `The subscription ${id} is ${status}, so it won't renew.`);
    await clock.advance(() => period.end + played().draftMs);
    // A draft whose announcement had to be sent again lasts a little longer.
    const [{ finalizesAt = null } = {}] = played().invoicesOf(state, id, 1);
    if (finalizesAt !== null && finalizesAt < period.end + 2 * played().draftMs) await clock.advance(() => finalizesAt);
    return view(find(id));
  }

  return [
    route("GET /subscriptions", "List one mode's subscriptions, newest first", {
      query: requests.subscriptionQuery,
      gives: "subscriptionPage",
      handle({ query: { limit = DEFAULT_PAGE_SIZE, ...filter } }) {
        if (filter.starting_after !== undefined && !played().find(state, filter.starting_after))
          throw invalidField("starting_after", "is not a subscription's id", "invalid_cursor");
        const found = played().list(state, filter, limit + 1);
        return { data: found.slice(0, limit).map(view), has_more: found.length > limit };
      },
    }),
    route("GET /subscriptions/:id", "Read a subscription, with its invoices and events", {
      gives: "subscriptionDetail",
      handle: ({ id }) => subscriptionDetailView(find(id), played(), settings.gateway, state),
    }),
    route("POST /subscriptions", "Have a buyer subscribe through the checkout", {
      body: requests.newSubscription,
      gives: "subscription",
      status: 201,
      handle: async ({ body }) => view(find(await commands.run(played().open(body)))),
    }),
    route("POST /subscriptions/:id/cancel", "Cancel it now, or at the end of its period", {
      body: requests.subscriptionCancel,
      gives: "subscription",
      handle: ({ id, body: { at = "now" } }) => act(id, { kind: "cancel", at }),
    }),
    route("POST /subscriptions/:id/resume", "Undo a cancel that is still to come, or end a pause", {
      gives: "subscription",
      handle: ({ id }) => act(id, { kind: "resume" }),
    }),
    route("POST /subscriptions/:id/change", "Change its price or its quantity", {
      body: requests.subscriptionChange,
      gives: "subscription",
      handle({ id, body }) {
        if ((body.price ?? body.quantity) === undefined) throw invalidField("price", "is required, or else quantity");
        return act(id, { kind: "change", ...body });
      },
    }),
    route("POST /subscriptions/:id/fail-next", "Have the bank decline its next renewal", {
      body: requests.failedRenewal,
      gives: "subscription",
      handle: ({ id, body }) => act(id, { kind: "fail_next", ...body }),
    }),
    route("POST /subscriptions/:id/pay", "Have its buyer pay what is owed", {
      gives: "subscription",
      handle: ({ id }) => act(id, { kind: "pay" }),
    }),
    route("POST /subscriptions/:id/renew", "Move the clock until its next renewal has been charged", {
      gives: "subscription",
      handle: ({ id }) => renew(id),
    }),
  ];
}
