// What a `new_order` hook said of its order, and which of the new payments it was about.

import * as z from "zod";
import { asText } from "../../gateways/signing/formats.ts";
import { parseAmount } from "../../shared/input/amount.ts";
import * as field from "../../shared/input/fields.ts";
import { parseBoolean } from "../../shared/input/scalars.ts";
import { check, refusalOf } from "../../shared/input/validate.ts";
import { entriesBelow, isTree, type Tree } from "../../shared/paths.ts";
import type { StoredPayment } from "../../shared/payment.ts";
import { excerpt } from "../../shared/text.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import { valueIn } from "../app/hook-text.ts";
import type { Visitor } from "../app/steps/visitor.ts";

/** An unpaid order in the user's application. */
export interface Order {
  external_id?: string;
  payment_id?: string;
  amount?: number;
  currency?: string;
  mode?: Mode;
  /** Set when the application has made the payment on the simulator. */
  isPending?: boolean;
}

/** One run of the hook. */
export interface HookRun {
  output: unknown;
  visitor: Visitor;
  trail: string[];
  urls: string[];
}

/** A short id or a counter could be some other thing's too, such as a user's. */
const isDistinctive = (id: string | null | undefined): id is string => /^(?:.{12,}|(?=.*\D).{8,})$/.test(id ?? "");

const printedOrder = z.object({
  external_id: z.union([field.label.min(1), z.int().transform(String)]),
  // A DECIMAL column prints as "150000.00".
  amount: field.orText((text) => parseAmount(text.replace(/^(\d{4,})\.00$/, "$1")), field.amount),
  payment_id: field.paymentId.nullish().transform((id) => id ?? undefined),
  currency: field.currency.nullish().transform((code) => code ?? undefined),
  livemode: field.orText(parseBoolean, z.boolean()).nullish(),
});

const printedBy = ({ output }: HookRun) => (typeof output === "string" ? valueIn(output) : output);

/** An answer without `external_id` isn't written for us, so its `amount` could mean anything. */
function statedBy(run: HookRun): Tree {
  const printed = printedBy(run);
  return { ...(isTree(printed) && "external_id" in printed && printed), ...run.visitor.saved };
}

export function statedIdOf(run: HookRun): string | undefined {
  const { external_id } = statedBy(run);
  return ((typeof external_id === "string" || Number.isSafeInteger(external_id)) && String(external_id)) || undefined;
}

/** For an application that has made no payment. Gives the reason in words if the hook didn't describe an order. */
export function orderStatedBy(run: HookRun): Order | string {
  const [printed, { saved }] = [printedBy(run), run.visitor];
  const value = "external_id" in saved ? statedBy(run) : printed;
  const result = check(printedOrder, value);
  if ("problems" in result)
    return isTree(value)
      ? refusalOf(result.problems).message.replaceAll("\n", "; ")
      : `it was "${excerpt(String(value))}"`;
  const { livemode, ...order } = result.value;
  return { ...order, mode: livemode === undefined || livemode === null ? undefined : livemode ? "live" : "test" };
}

function isSameAmount(stated: string, amount: number): boolean {
  // Only decimals show that it counts in whole dollars, or in rupiah with their sen.
  if (/^\d+\.\d{1,2}$/.test(stated)) return [1, 100].some((unit) => Math.round(Number(stated) * unit) === amount);
  const parsed = check(printedOrder.shape.amount, stated);
  return "problems" in parsed || parsed.value === amount;
}

/** In words, if the hook named another amount or currency than the application asked the gateway for. */
export function disagreement(run: HookRun, payment: StoredPayment): string | undefined {
  const stated = statedBy(run);
  const [amount, currency] = [stated.amount, stated.currency].map((value) =>
    value === undefined || value === null ? "" : asText(value),
  );
  const isSameCurrency = !/^[a-z]{3}$/i.test(currency ?? "") || currency?.toUpperCase() === payment.currency;
  if (isSameCurrency && isSameAmount(amount ?? "", payment.amount)) return undefined;
  const said = excerpt(`${amount} ${currency}`);
  return `gave the order as ${said}, but the application asked the gateway for ${payment.amount} ${payment.currency}.`;
}

/** Those that something ties to this run: an id or a link in its answers, or its order or its buyer in the payment. */
export function paymentsOf(run: HookRun, payments: StoredPayment[]): StoredPayment[] {
  const said = [asText(run.output ?? ""), ...run.urls, JSON.stringify(run.visitor.saved)].join("\n");
  const words = new Set(said.split(/[^\w-]+/));
  const [id, { email }] = [statedIdOf(run), run.visitor];
  return payments.filter(({ publicId, checkoutToken, externalId, details }) => {
    if (said.includes(publicId) || said.includes(checkoutToken)) return true;
    if (isDistinctive(externalId) && (externalId === id || words.has(externalId))) return true;
    return entriesBelow(details).some(([, value]) => value === email || (value === id && isDistinctive(id)));
  });
}
