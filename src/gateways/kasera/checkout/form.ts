import { check } from "../../../shared/input/validate.ts";
import type { Person } from "../../../shared/payment.ts";
import type { CheckoutForm } from "../../pages.ts";
import { type Method, offeredMethods } from "../api/methods.ts";
import { customerSchema } from "../api/transaction-request.ts";
import type { Transaction, TransactionDetails } from "../details.ts";

export const BUYER_FIELDS = ["name", "email", "phone"] as const;

/** What the buyer has to give to pay by `method`. */
export function fieldsNeeded({ details }: Transaction, method: Method): (keyof Person)[] {
  return BUYER_FIELDS.filter((field) => method.needs.includes(field) || details.checkout?.[`is_${field}_required`]);
}

/** What the form adds to the payment, or what is wrong with each of its fields. */
export function readForm(
  payment: Transaction,
  form: CheckoutForm,
): { details: TransactionDetails } | { errors: CheckoutForm } {
  const offered = offeredMethods(payment);
  const method = offered.find(({ code }) => code === (form.method ?? offered[0].code));
  if (!method) return { errors: { method: "Choose one of these methods." } };

  const typed = BUYER_FIELDS.flatMap((field) => {
    const value = field === "phone" ? form.phone?.replace(/[\s()-]/g, "") : form[field]?.trim();
    return value ? [[field, value]] : [];
  });
  const checked = check(customerSchema, Object.fromEntries(typed));
  if ("problems" in checked)
    return { errors: Object.fromEntries(checked.problems.map(({ path, cause }) => [path[0], `This ${cause}.`])) };

  const customer = typed.length > 0 ? { ...payment.details.customer, ...checked.value } : payment.details.customer;
  const missing = fieldsNeeded(payment, method).filter((field) => !customer?.[field]);
  if (missing.length > 0)
    return {
      errors: Object.fromEntries(
        missing.map((field) => [
          field,
          method.needs.includes(field) ? `Needed to pay by ${method.display_name}.` : "The shop asks for this.",
        ]),
      ),
    };
  return { details: { method: method.code, customer } };
}
