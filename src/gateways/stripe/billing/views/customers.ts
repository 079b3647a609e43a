import type Stripe from "stripe";
import { derivedHex } from "../../../ids.ts";
import { testCardOf, VISA } from "../../cards.ts";
import { NO_ADDRESS } from "../../objects.ts";
import { DAY } from "../periods.ts";
import type { Reader } from "../reader.ts";
import {
  type Customer,
  type EndpointNote,
  type PaymentMethod,
  type SetupIntent,
  type TestClock,
  testClockOf,
} from "../records.ts";
import { common } from "./catalog.ts";

export const customerView = (books: Reader, customer: Customer) =>
  ({
    id: customer.id,
    object: "customer",
    address: customer.address,
    balance: customer.balance,
    currency: customer.currency,
    default_source: null,
    delinquent: customer.delinquent,
    description: customer.description,
    discount: null,
    email: customer.email,
    invoice_prefix: customer.invoice_prefix,
    invoice_settings: {
      custom_fields: null,
      default_payment_method: customer.default_payment_method,
      footer: null,
      rendering_options: null,
    },
    name: customer.name,
    next_invoice_sequence: customer.next_invoice_sequence,
    phone: customer.phone,
    preferred_locales: customer.preferred_locales,
    shipping: null,
    tax_exempt: "none",
    test_clock: testClockOf(customer),
    ...common(books, customer),
  }) satisfies Stripe.Customer;

export const cardOf = ({ card }: PaymentMethod) => testCardOf(card) ?? VISA;

export function paymentMethodView(books: Reader, method: PaymentMethod) {
  const { brand, number } = cardOf(method);
  return {
    id: method.id,
    object: "payment_method",
    billing_details: {
      address: NO_ADDRESS,
      email: null,
      name: null,
      phone: null,
      tax_id: null,
      ...method.billing_details,
    },
    card: {
      brand,
      checks: null,
      country: "US",
      display_brand: brand,
      exp_month: method.exp_month,
      exp_year: method.exp_year,
      fingerprint: derivedHex(number).slice(0, 16),
      funding: "credit",
      generated_from: null,
      last4: number.slice(-4),
      networks: null,
      regulated_status: null,
      three_d_secure_usage: { supported: true },
      wallet: null,
    },
    customer: method.customer,
    customer_account: null,
    type: "card",
    ...common(books, method),
  } satisfies Stripe.PaymentMethod;
}

export const setupIntentView = (books: Reader, intent: SetupIntent) =>
  ({
    id: intent.id,
    object: "setup_intent",
    allowed_payment_method_types: null,
    application: null,
    automatic_payment_methods: null,
    cancellation_reason: null,
    client_secret: `${intent.id}_secret_simulated`,
    customer: intent.customer,
    description: null,
    excluded_payment_method_types: null,
    last_setup_error: null,
    latest_attempt: null,
    mandate: null,
    next_action: null,
    on_behalf_of: null,
    payment_method: intent.payment_method,
    payment_method_configuration_details: null,
    payment_method_options: null,
    payment_method_types: ["card"],
    single_use_mandate: null,
    status: intent.status,
    usage: "off_session",
    ...common(books, intent),
  }) satisfies Stripe.SetupIntent;

export const testClockView = (_: Reader, { id, created, name, frozen_time, target }: TestClock) =>
  ({
    id,
    object: "test_helpers.test_clock",
    created,
    deletes_after: created + 30 * DAY,
    frozen_time,
    livemode: false,
    name,
    status: target === null ? "ready" : "advancing",
    status_details: target === null ? {} : { advancing: { target_frozen_time: target } },
  }) satisfies Stripe.TestHelpers.TestClock;

export const endpointView = (books: Reader, endpoint: EndpointNote) =>
  ({
    id: endpoint.id,
    object: "webhook_endpoint",
    api_version: endpoint.api_version,
    application: null,
    description: endpoint.description,
    enabled_events: endpoint.enabled_events,
    status: endpoint.disabled ? "disabled" : "enabled",
    url: endpoint.url,
    ...common(books, endpoint),
  }) satisfies Stripe.WebhookEndpoint;
