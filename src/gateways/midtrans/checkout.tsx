import type { StoredPayment } from "../../shared/payment.ts";
import type { Checkout } from "../checkout.ts";
import { ItemList, methodChoice } from "../checkout-parts.tsx";
import { type MidtransPayment, methodOf, statusAt, transactionOf } from "./transaction.ts";

const LABELS: Record<string, string> = { qris: "QRIS", bank_transfer: "Bank transfer", credit_card: "Card" };

const offered = (payment: StoredPayment) =>
  payment.details.product === "core" || (payment.details.isWaiting && payment.status === "pending")
    ? { [methodOf(payment)]: LABELS[methodOf(payment)] ?? "" }
    : LABELS;

export const midtransCheckout: Checkout = {
  ...methodChoice(offered),
  readsEveryEnding: true,
  Summary: ({ payment: { details } }: { payment: MidtransPayment }) => <ItemList items={details.items} />,
  later: ({ details, status }) => (details.isWaiting && status === "pending" ? undefined : {}),
  backUrl: ({ details }: MidtransPayment) => details.errorUrl ?? details.finishUrl,
  returnUrl(payment: StoredPayment & MidtransPayment) {
    const { finishUrl, errorUrl = finishUrl, product } = payment.details;
    // Snap lets a buyer who was denied choose again.
    const page =
      payment.status === "failed" && product !== "core"
        ? undefined
        : payment.status === "succeeded" || payment.status === "pending"
          ? finishUrl
          : errorUrl;
    if (!page) return undefined;
    const transaction = transactionOf(payment, statusAt(payment, payment.paidAt ?? 0), 0);
    const url = new URL(page);
    for (const key of ["order_id", "status_code", "transaction_status"])
      url.searchParams.set(key, String(transaction[key]));
    return url.href;
  },
};
