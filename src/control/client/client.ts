// Imports only types from the server, so it loads quickly and runs in a browser.

import { badInput } from "../../shared/errors.ts";
import type { Mode, RefundAnswer } from "../../shared/vocabulary.ts";
import type * as Takes from "../requests.ts";
import type * as Gives from "../responses.ts";
import type { Caller } from "./caller.ts";

/** Where to look for an endpoint that is given by name. The default is `test`. */
export interface InMode {
  mode?: Mode;
}

function segment(id: string): string {
  // An empty or dotted segment would silently turn the path into another route's.
  if (typeof id !== "string" || /^\.{0,2}$/.test(id)) throw badInput(`${JSON.stringify(id)} is not a name or an id`);
  return encodeURIComponent(id);
}

export function createClient(url: string, { call }: Pick<Caller, "call">) {
  const at = async <T>(method: string, collection: string, id: string, action = "", query?: object, body?: object) =>
    call<T>(method, `/${collection}/${segment(id)}${action}`, { query, body });
  const update = (endpoint: string, changes: Takes.EndpointChanges, where?: InMode) =>
    at<Gives.Endpoint>("PATCH", "endpoints", endpoint, "", where, changes);

  const subscription = (id: string, action: string, body?: object) =>
    at<Gives.Subscription>("POST", "subscriptions", id, action, {}, body);

  return {
    url,
    health: () => call<Gives.Health>("GET", "/health"),
    gateway: () => call<Gives.GatewayFacts>("GET", "/gateway"),

    /** Resolves once the payment is stored, without waiting for delivery. */
    pay: (payment: Takes.NewPayment = {}) => call<Gives.PaymentReceipt>("POST", "/payments", { body: payment }),
    payBatch: (batch: Takes.NewBatch) => call<Gives.BatchReceipt>("POST", "/payments/batch", { body: batch }),

    payments: {
      /** Makes one that stays pending until it is settled or expires. */
      create: (payment: Takes.PendingPayment = {}) =>
        call<Gives.Payment>("POST", "/payments/pending", { body: payment }),
      list: (query?: Takes.PaymentQuery) => call<Gives.Page<Gives.Payment>>("GET", "/payments", { query }),
      get: (id: string) => at<Gives.Payment>("GET", "payments", id),
      settle: (id: string, settlement: Takes.Settlement = {}) =>
        at<Gives.PaymentReceipt>("POST", "payments", id, "/settle", {}, settlement),
      cancel: (id: string) => at<Gives.Payment>("POST", "payments", id, "/cancel"),
    },

    refunds: {
      /** As the merchant would, in the gateway's dashboard. */
      create: (refund: Takes.NewRefund) => call<Gives.Refund>("POST", "/refunds", { body: refund }),
      list: (query?: Takes.RefundQuery) => call<Gives.Page<Gives.Refund>>("GET", "/refunds", { query }),
      /** Chooses what the processor answers to the next one. */
      next: (answer: RefundAnswer) => call<Gives.NextRefund>("POST", "/refunds/next", { body: { answer } }),
      resolve: (id: string, status: "succeeded" | "failed") =>
        at<Gives.Refund>("POST", "refunds", id, "/resolve", {}, { status }),
    },

    /** Each takes a payment's id. */
    disputes: {
      open: (id: string) => at<Gives.Payment>("POST", "payments", id, "/dispute"),
      resolve: (id: string, status: "won" | "lost") =>
        at<Gives.Payment>("POST", "payments", id, "/dispute/resolve", {}, { status }),
    },

    /** Each resolves once its change is stored. Only `renew` also waits for the answers to the events. */
    subscriptions: {
      /** A buyer goes through the checkout. */
      create: (given: Takes.NewSubscription = {}) =>
        call<Gives.Subscription>("POST", "/subscriptions", { body: given }),
      list: (query?: Takes.SubscriptionQuery) =>
        call<Gives.Page<Gives.Subscription>>("GET", "/subscriptions", { query }),
      get: (id: string) => at<Gives.SubscriptionDetail>("GET", "subscriptions", id),
      cancel: (id: string, when: { at?: "now" | "period_end" } = {}) => subscription(id, "/cancel", when),
      /** Undoes a cancel that is still to come, or ends a pause. */
      resume: (id: string) => subscription(id, "/resume"),
      change: (id: string, change: Takes.SubscriptionChange) => subscription(id, "/change", change),
      /** Without `times`, every try of the next renewal fails. */
      failNext: (id: string, tries: { times?: number } = {}) => subscription(id, "/fail-next", tries),
      /** The buyer pays what is owed. */
      pay: (id: string) => subscription(id, "/pay"),
      /** Moves the clock until the next renewal has been charged. */
      renew: (id: string) => subscription(id, "/renew"),
    },

    /** The merchant's limits and states at the gateway. */
    account: {
      get: () => call<Gives.Account>("GET", "/account"),
      update: (changes: Gives.Account) => call<Gives.Account>("PATCH", "/account", { body: changes }),
      /** Goes back to what the options gave. */
      restore: () => call<Gives.Account>("DELETE", "/account"),
    },

    endpoints: {
      add: (endpoint: Takes.NewEndpoint) => call<Gives.EndpointWithSecret>("POST", "/endpoints", { body: endpoint }),
      list: (query?: Takes.EndpointQuery) => call<Gives.Page<Gives.Endpoint>>("GET", "/endpoints", { query }),
      get: (endpoint: string, where?: InMode) => at<Gives.Endpoint>("GET", "endpoints", endpoint, "", where),
      update,
      disable: (endpoint: string, where?: InMode) => update(endpoint, { enabled: false }, where),
      enable: (endpoint: string, where?: InMode) => update(endpoint, { enabled: true }, where),
      remove: (endpoint: string, where?: InMode) => at<Gives.Endpoint>("DELETE", "endpoints", endpoint, "", where),
      secret: (endpoint: string, where?: InMode) =>
        at<Gives.EndpointSecret>("GET", "endpoints", endpoint, "/secret", where),
      rotate: (endpoint: string, { mode, ...body }: InMode & { secret?: string } = {}) =>
        at<Gives.EndpointSecret>("POST", "endpoints", endpoint, "/rotate", { mode }, body),
      ping: (endpoint: string, where?: InMode) =>
        at<Gives.DeliveryDetail>("POST", "endpoints", endpoint, "/ping", where),
    },

    faults: {
      /** Replaces the fault that the endpoint has. */
      add: (endpoint: string, fault: Takes.NewFault, where?: InMode) =>
        at<Gives.Fault>("POST", "endpoints", endpoint, "/faults", where, fault),
      list: (endpoint: string, where?: InMode) =>
        at<Gives.Page<Gives.Fault>>("GET", "endpoints", endpoint, "/faults", where),
      clear: (endpoint: string, where?: InMode) =>
        at<Gives.Page<Gives.Fault>>("DELETE", "endpoints", endpoint, "/faults", where),
    },

    /** Trouble with the gateway's payment API, for an application that calls it. */
    apiFaults: {
      add: (fault: Takes.NewApiFault) => call<Gives.ApiFault>("POST", "/api-faults", { body: fault }),
      list: () => call<Gives.Page<Gives.ApiFault>>("GET", "/api-faults"),
      clear: () => call<Gives.Page<Gives.ApiFault>>("DELETE", "/api-faults"),
    },

    events: {
      /** With `wait`, resolves once every copy that is due has had its first attempt. */
      get: (id: string, query?: { wait?: boolean }) => at<Gives.EventDetail>("GET", "events", id, "", query),
    },

    deliveries: {
      list: (query?: Takes.DeliveryQuery) => call<Gives.Page<Gives.Delivery>>("GET", "/deliveries", { query }),
      get: (id: string) => at<Gives.DeliveryDetail>("GET", "deliveries", id),
      resend: (id: string, query?: { new_id?: boolean }) =>
        at<Gives.DeliveryDetail>("POST", "deliveries", id, "/resend", query),
      /** Signed afresh, and not sent. */
      request: (id: string) => at<Gives.SignedRequest>("GET", "deliveries", id, "/request"),
      resendAll: (filter: Takes.BulkResend) => call<Gives.BulkResend>("POST", "/deliveries/resend", { body: filter }),
      /** Deletes finished deliveries that are at least this old in simulated time. */
      prune: (olderThan: string) =>
        call<Gives.BatchReceipt>("POST", "/deliveries/prune", { body: { older_than: olderThan } }),
      summary: (query?: Takes.SummaryQuery) => call<Gives.Summary>("GET", "/summary", { query }),
    },

    clock: {
      get: () => call<Gives.ClockReading>("GET", "/clock"),
      setSpeed: (speed: number) => call<Gives.ClockReading>("PATCH", "/clock", { body: { speed } }),
      /** Resolves when all that fell due has been answered, so `advance("0s")` just waits for the answers. */
      advance: (by: string) => call<Gives.ClockReading>("POST", "/clock/advance", { body: { by } }),
      next: () => call<Gives.ClockReading>("POST", "/clock/next"),
      drain: () => call<Gives.ClockReading>("POST", "/clock/drain"),
    },

    reset: () => call<Gives.ClockReading>("POST", "/reset"),
  };
}

export type Client = ReturnType<typeof createClient>;
