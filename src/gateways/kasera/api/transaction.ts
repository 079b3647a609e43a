// A payment as the provider's API shows it.

import { checkoutUrl } from "../../../shared/payment.ts";
import type { Transaction } from "../details.ts";

import { providerTime } from "../payloads.ts";
import { feeOf, type Method, methodByCode, offeredMethods } from "./methods.ts";

/** Payable nowhere: the string isn't QRIS, and no bank's prefix is all zeros. */
function paymentInstrument({ type, bank, display_name }: Method, { id, publicId }: Transaction) {
  if (type === "qr") return { type, qr_string: `HOOKLADDER-SIMULATOR-NOT-PAYABLE-${publicId}` };
  return { type, payment_code: String(id).padStart(16, "0"), bank, display_name };
}

function instructions(method: Method | undefined) {
  return {
    title: method ? `Simulasi pembayaran dengan ${method.display_name}` : "Simulasi pembayaran",
    steps: [
      "Ini hanya simulasi. Jangan kirim uang sungguhan.",
      "Buka halaman checkout.",
      "Pilih metode, lalu tekan tombol Pay.",
    ],
  };
}

export function transactionView(payment: Transaction, baseUrl: string) {
  const { amount, details, paidAt } = payment;
  const method = methodByCode(details.method) ?? offeredMethods(payment)[0];
  const isChosen = details.method !== undefined || paidAt !== null;
  const fee = feeOf(method, amount);
  return {
    id: payment.publicId,
    status: payment.status,
    currency: payment.currency,
    amount,
    fee,
    net: amount - fee,
    description: details.description ?? "",
    external_id: payment.externalId ?? undefined,
    merchant_ref: payment.merchantRef ?? undefined,
    customer: details.customer,
    payer: details.payer,
    order_items: details.order_items,
    return_url: details.return_url,
    checkout_url: checkoutUrl(baseUrl, payment),
    source: "api",
    payment_method: method.code,
    payment: isChosen ? paymentInstrument(method, payment) : undefined,
    instructions: instructions(isChosen ? method : undefined),
    expires_at: providerTime(payment.expiresAt),
    paid_at: paidAt === null ? null : providerTime(paidAt),
    created_at: providerTime(payment.createdAt),
    livemode: payment.mode === "live",
  };
}

/** Where the buyer goes afterwards. The merchant's own query is left as it is. */
export function returnUrl({ details, publicId, status }: Transaction): string | undefined {
  if (!details.return_url) return undefined;
  const url = new URL(details.return_url);
  url.search += `${url.search ? "&" : ""}${new URLSearchParams({ id: publicId, status })}`;
  return url.href;
}
