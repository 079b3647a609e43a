// The payment that `POST /v1/transactions` opens, and each reason why it doesn't.

import type * as z from "zod";
import { HookladderError, invalidField } from "../../../shared/errors.ts";
import type { PaymentOpening } from "../../../shared/payment.ts";
import { MINUTE_MS } from "../../../shared/time.ts";
import type { Mode } from "../../../shared/vocabulary.ts";
import type { ApiHost } from "../../api-host.ts";
import { lacks, type TransactionDetails } from "../details.ts";
import { fits, METHODS, type Method } from "../methods.ts";
import type { KaseraAccount } from "../options.ts";
import { accountOf } from "./access.ts";
import { MAX_EXPIRY_MINUTES, type transactionRequest } from "./requests.ts";

type Body = z.output<typeof transactionRequest>;

const DELIVERY_TERMS_ABOVE = 1_000_000;
const UNVERIFIED_CAP = { count: 10, amount: 1_000_000 };

export const enabledMethods = ({ disabled_methods }: KaseraAccount) =>
  METHODS.filter(({ code }) => !disabled_methods.includes(code));

const unavailable = (cause: string) => invalidField("payment_methods", cause, "payment_method_unavailable");

function namedMethods({ payment_methods = [] }: Body, enabled: Method[]): Method[] {
  if (enabled.length === 0) throw unavailable("every method of this account is disabled");
  return [...new Set(payment_methods)].map((code) => {
    const method = enabled.find((each) => each.code === code);
    if (method) return method;
    const why = METHODS.some((each) => each.code === code) ? "disabled" : "unknown";
    throw unavailable(`"${code}" is ${why}; expected one of: ${enabled.map((each) => each.code).join(", ")}`);
  });
}

/** Every method that is named has to fit. When none is, one that fits is enough. */
function checkAmount({ amount, order_items = [] }: Body, named: Method[], enabled: Method[]): void {
  const noneFits = !enabled.some((method) => fits(method, amount));
  const unfit = (named.length === 0 && noneFits ? enabled : named).find((method) => !fits(method, amount));
  if (unfit && amount < unfit.min_amount)
    throw invalidField("amount", `must be at least ${unfit.min_amount} for ${unfit.code}`, "amount_too_small");
  if (unfit) throw invalidField("amount", `must be at most ${unfit.max_amount} for ${unfit.code}`, "amount_too_large");
  const total = order_items.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
  if (order_items.length > 0 && total !== amount)
    throw invalidField("order_items", `add up to ${total}, but the amount is ${amount}`, "order_items_mismatch");
}

function checkTerms(
  { amount, expires_in_minutes: minutes = 1, return_url, delivery_date, delivery_terms_shown }: Body,
  mode: Mode,
): void {
  if (minutes < 1) throw invalidField("expires_in_minutes", "must be at least 1", "expiry_too_short");
  if (minutes > MAX_EXPIRY_MINUTES)
    throw invalidField("expires_in_minutes", `must be at most ${MAX_EXPIRY_MINUTES}`, "expiry_too_long");
  const scheme = mode === "test" ? /^https?:\/\//i : /^https:\/\//i;
  if (return_url && !(scheme.test(return_url) && URL.canParse(return_url)))
    throw invalidField("return_url", "must be an https URL, or http with a test key");
  if (amount <= DELIVERY_TERMS_ABOVE) return;
  if (!delivery_date)
    throw invalidField("delivery_date", `is required above ${DELIVERY_TERMS_ABOVE}`, "delivery_date_required");
  if (!delivery_terms_shown)
    throw invalidField(
      "delivery_terms_shown",
      `must be true above ${DELIVERY_TERMS_ABOVE}`,
      "delivery_terms_not_shown",
    );
}

/** The provider's codes. What sets them off is ours. */
function checkBuyer({ amount, customer }: Body): void {
  if (amount <= DELIVERY_TERMS_ABOVE) return;
  const cause = `is required above ${DELIVERY_TERMS_ABOVE}`;
  if (lacks(customer, "name")) throw invalidField("customer.name", cause, "buyer_name_required");
  if (lacks(customer, "email") && lacks(customer, "phone"))
    throw invalidField("customer.email", `${cause}, unless there is a phone`, "buyer_contact_required");
}

/** Every method that is named needs its details. When none is, one method that has them is enough. */
function missingDetail({ amount, customer }: Body, named: Method[], enabled: Method[]): string | undefined {
  const missingFor = ({ needs }: Method) => needs.find((field) => lacks(customer, field));
  if (named.length > 0) return named.map(missingFor).find(Boolean);
  const missing = enabled.filter((method) => fits(method, amount)).map(missingFor);
  return missing.every(Boolean) ? missing[0] : undefined;
}

/** That each mode counts apart, and only what is pending or paid, is ours. */
function checkUnverifiedCaps({ payments }: ApiHost, mode: Mode, amount: number): void {
  const counted = (["pending", "succeeded"] as const).flatMap(
    (status) => payments.list({ mode, status }, UNVERIFIED_CAP.count, undefined).data,
  );
  const over = (cap: keyof typeof UNVERIFIED_CAP, unit: string) =>
    new HookladderError(
      429,
      `unverified_${cap}_cap`,
      `An unverified account may take ${UNVERIFIED_CAP[cap]} ${unit} in all.`,
    );
  if (counted.length >= UNVERIFIED_CAP.count) throw over("count", "payments");
  if (counted.reduce((sum, each) => sum + each.amount, amount) > UNVERIFIED_CAP.amount) throw over("amount", "rupiah");
}

export function openingOf(host: ApiHost, body: Body, mode: Mode): PaymentOpening {
  const account = accountOf(host);
  const { amount, external_id, merchant_ref, expires_in_minutes } = body;
  const { customer, payer, description, order_items, return_url } = body;
  const enabled = enabledMethods(account);
  const named = namedMethods(body, enabled);
  checkAmount(body, named, enabled);
  checkTerms(body, mode);
  if (account.buyer_details_required) checkBuyer(body);
  const missing = missingDetail(body, named, enabled);
  if (missing && !body.checkout) {
    const whole = missing === "address" ? ", with its line, city and postal_code" : "";
    const cause = `is required by the method${whole}, unless \`checkout\` collects it`;
    throw invalidField(`customer.${missing}`, cause, "customer_required");
  }

  const { is_name_required, is_email_required, is_phone_required } = account;
  const offered = named.length > 0 ? named : enabled.filter((method) => fits(method, amount));
  const details: TransactionDetails = {
    customer,
    payer,
    description,
    order_items,
    return_url,
    checkout: body.checkout ?? { is_name_required, is_email_required, is_phone_required },
    offered: offered.map(({ code }) => code),
    method: named.length === 1 && !missing ? named[0]?.code : undefined,
  };
  return {
    mode,
    amount,
    external_id,
    merchant_ref,
    expiresInMs: expires_in_minutes && expires_in_minutes * MINUTE_MS,
    details,
    admit: account.verified ? undefined : () => checkUnverifiedCaps(host, mode, amount),
  };
}
