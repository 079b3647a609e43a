// Payments, methods and refunds as the provider's API shows them.

import { checkoutUrl, type PaymentRefund } from "../../../shared/payment.ts";
import type { Transaction } from "../details.ts";
import { feeOf, type Method, methodOf } from "../methods.ts";
import { providerTime } from "../payloads.ts";
import type { MethodView, RefundView, TransactionView } from "./responses.ts";

/** Payable nowhere: the string isn't QRIS, no bank's prefix is all zeros, and the redirect is to our own page. */
function paymentInstrument({ type, bank, display_name }: Method, payment: Transaction, baseUrl: string) {
  if (type === "qr") return { type, qr_string: `HOOKLADDER-SIMULATOR-NOT-PAYABLE-${payment.publicId}` };
  if (type === "payment_code") return { type, payment_code: String(payment.id).padStart(16, "0"), bank, display_name };
  return { type, redirect_url: payment.status === "pending" ? checkoutUrl(baseUrl, payment) : undefined, display_name };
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

export function transactionView(payment: Transaction, baseUrl: string): TransactionView {
  const { amount, details, paidAt } = payment;
  const method = methodOf(payment);
  const isChosen = details.method !== undefined;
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
    source: (details.source ?? "api") as TransactionView["source"],
    payment_method: method.code,
    payment: isChosen ? paymentInstrument(method, payment, baseUrl) : undefined,
    instructions: instructions(isChosen ? method : undefined),
    expires_at: providerTime(payment.expiresAt),
    paid_at: paidAt === null ? null : providerTime(paidAt),
    created_at: providerTime(payment.createdAt),
    livemode: payment.mode === "live",
  };
}

export function methodView({ needs, bank, ...method }: Method): MethodView {
  return { ...method, required_customer_fields: needs.map((field) => `customer.${field}`) };
}

export function refundView({ payment, refund }: PaymentRefund): RefundView {
  return {
    id: refund.id,
    transaction_id: payment.publicId,
    status: refund.status,
    currency: payment.currency,
    amount: refund.amount,
    reason: refund.reason,
    failure_reason: refund.status === "failed" ? "The processor did not return the money." : undefined,
    created_at: providerTime(refund.at),
    livemode: payment.mode === "live",
  };
}
