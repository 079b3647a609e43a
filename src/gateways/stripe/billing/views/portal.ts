import type Stripe from "stripe";
import type { Reader } from "../reader.ts";
import type { PortalConfiguration, PortalFlow, PortalSession } from "../records.ts";
import { common } from "./catalog.ts";

function flowView({ type, subscription = "", items = [], redirect, message }: PortalFlow) {
  const chosen = items.map(({ id, price = null, quantity }) => ({ id, price, quantity }));
  return {
    after_completion: {
      hosted_confirmation: message === undefined ? null : { custom_message: message || null },
      redirect: redirect ? { return_url: redirect } : null,
      type: redirect ? "redirect" : message === undefined ? "portal_homepage" : "hosted_confirmation",
    },
    customer_update: null,
    subscription_cancel: type === "subscription_cancel" ? { retention: null, subscription } : null,
    subscription_pause: null,
    subscription_update: type === "subscription_update" ? { subscription } : null,
    subscription_update_confirm:
      type === "subscription_update_confirm" ? { discounts: null, items: chosen, subscription } : null,
    type,
  } satisfies Stripe.BillingPortal.Session.Flow;
}

export const portalSessionView = ({ mode, state }: Reader, session: PortalSession) =>
  ({
    id: session.id,
    object: "billing_portal.session",
    configuration: session.configuration ?? "bpc_simulated",
    created: session.created,
    customer: session.customer,
    customer_account: null,
    flow: session.flow && flowView(session.flow),
    livemode: mode === "live",
    locale: null,
    on_behalf_of: null,
    return_url: session.return_url,
    url: `${state.baseUrl()}/portal/${session.id}`,
  }) satisfies Stripe.BillingPortal.Session;

export function portalConfigurationView(books: Reader, settings: PortalConfiguration) {
  const has = (button: string) => !settings.without?.includes(button);
  const adjustable_quantity = { enabled: true, maximum: null, minimum: 1 };
  return {
    id: settings.id,
    object: "billing_portal.configuration",
    active: settings.active,
    application: null,
    business_profile: { headline: null, privacy_policy_url: null, terms_of_service_url: null },
    default_return_url: settings.default_return_url,
    features: {
      customer_update: { allowed_updates: [], enabled: false },
      invoice_history: { enabled: true },
      payment_method_update: { enabled: has("card"), payment_method_configuration: null },
      subscription_cancel: {
        cancellation_reason: { enabled: false, feedback_options: null, options: [] },
        enabled: has("cancel"),
        mode: settings.cancel,
        proration_behavior: "none",
      },
      subscription_pause: { duration: { interval_options: [], type: "indefinite" }, enabled: false },
      subscription_update: {
        billing_cycle_anchor: null,
        default_allowed_updates: ["price", "quantity"],
        enabled: has("change"),
        products: settings.products?.map((each) => ({ ...each, adjustable_quantity })) ?? null,
        proration_behavior: settings.proration_behavior,
        schedule_at_period_end: { conditions: [] },
        trial_update_behavior: "continue_trial",
      },
    },
    is_default: false,
    login_page: { enabled: false, url: null },
    name: null,
    updated: settings.created,
    ...common(books, settings),
  } satisfies Stripe.BillingPortal.Configuration;
}
