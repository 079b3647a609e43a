// Each parameter of a call that creates something, in the SDKs' own types, is read, harmless or reported.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { intentRequest, refundRequest, sessionRequest } from "../../src/gateways/stripe/api/payment-requests.ts";
import { IGNORED as STRIPE_IGNORED } from "../../src/gateways/stripe/calls.ts";
import { IGNORED as XENDIT_IGNORED } from "../../src/gateways/xendit/calls.ts";
import { invoiceRequest, xenditRefund } from "../../src/gateways/xendit/requests.ts";
import { inProject } from "../support/processes.js";

const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** The fields of an interface, each with a function that gives its own. */
function declaredIn(file, name, from = 0) {
  const text = readFileSync(inProject(`node_modules/${file}.d.ts`), "utf8");
  const [opening, indent] = new RegExp(`^( *)(?:export )?interface ${name} \\{\n`, "m").exec(text.slice(from)) ?? [];
  if (!opening) return [];
  const start = text.indexOf(opening, from);
  const body = text.slice(start, text.indexOf(`\n${indent}}`, start));
  return [...body.matchAll(/^ *(\w+)\??: (.*);$/gm)].map(([, field, type]) => {
    const [, inner = "none"] = /\w\.(\w+)>*(?: \| .*)?$/.exec(type) ?? [];
    return [snake(field), () => declaredIn(file, inner, start)];
  });
}

/** Through optional, list and pipe, to the fields that a schema reads. */
function fieldsOf(schema) {
  const { shape, innerType, element, in: input, out } = schema?.def ?? {};
  return shape ?? [innerType, element, input, out].map((inner) => inner && fieldsOf(inner)).find(Boolean);
}

/** It goes into a parameter only if that is read in parts. */
const unread = (declared, schema, parent = "") =>
  declared.flatMap(([name, inner]) => {
    const read = fieldsOf(schema)[name];
    if (!read) return [parent + name];
    return fieldsOf(read) ? unread(inner(), read, `${parent}${name}.`) : [];
  });

const words = (text) => text.match(/\S+/g) ?? [];

const under = (parent, names) => names.replace(/\S+/g, `${parent}.$&`);

/** They change neither the money nor the flow, as we judge it. */
const HARMLESS = {
  session: `
    billing_address_collection branding_settings consent_collection custom_text customer_update excluded_payment_method_types
    integration_identifier locale name_collection origin_context payment_method_collection payment_method_configuration
    permissions redirect_on_completion saved_payment_method_options submit_type tax_id_collection wallet_options
    ${under("line_items.price_data", "tax_behavior")}
    ${under("line_items.price_data.product_data", "description images tax_code tax_details unit_label")}
    ${under("payment_intent_data", "receipt_email shipping statement_descriptor statement_descriptor_suffix transfer_group")}
    ${under("shipping_options.shipping_rate_data", "delivery_estimate display_name metadata tax_behavior tax_code type")}`,
  intent: `
    amount_details automatic_payment_methods excluded_payment_method_types hooks mandate mandate_data off_session payment_details
    payment_method_configuration radar_options receipt_email return_url shipping statement_descriptor
    statement_descriptor_suffix transfer_group use_stripe_sdk`,
  refund: "currency customer instructions_email",
  invoice: `
    channel_properties customer_notification_preference locale mid_label reminder_time reminder_time_unit
    should_authenticate_credit_card should_send_email`,
};

const CALLS = [
  ["stripe/cjs/resources/Checkout/Sessions", "SessionCreateParams", sessionRequest, STRIPE_IGNORED, HARMLESS.session],
  ["stripe/cjs/resources/PaymentIntents", "PaymentIntentCreateParams", intentRequest, STRIPE_IGNORED, HARMLESS.intent],
  ["stripe/cjs/resources/Refunds", "RefundCreateParams", refundRequest, STRIPE_IGNORED, HARMLESS.refund],
  [
    "xendit-node/invoice/models/CreateInvoiceRequest",
    "CreateInvoiceRequest",
    invoiceRequest,
    XENDIT_IGNORED,
    HARMLESS.invoice,
  ],
  ["xendit-node/refund/models/CreateRefund", "CreateRefund", xenditRefund, XENDIT_IGNORED, ""],
];

test.each(CALLS)("%s: no parameter is dropped unseen", (file, name, schema, ignored, harmless) => {
  const declared = declaredIn(file, name);
  const reported = words(ignored).map((entry) => entry.replace(/!?=.*|\.\*/g, ""));
  const isReported = (path) => reported.some((each) => each === path || each.startsWith(`${path}.`));
  const left = unread(declared, schema).filter((path) => path !== "expand" && !isReported(path));
  expect(declared.length).toBeGreaterThan(5);
  expect(left.sort()).toEqual(words(harmless).sort());
});
