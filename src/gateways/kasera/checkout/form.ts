import { check } from "../../../shared/input/validate.ts";
import type { CheckoutForm } from "../../checkout.ts";
import { customerSchema } from "../api/requests.ts";
import {
  ADDRESS_PARTS,
  type BuyerField,
  CONTACT_FIELDS,
  type Customer,
  type Transaction,
  type TransactionDetails,
} from "../details.ts";
import { type Method, methodOf, offeredMethods } from "../methods.ts";

export const INPUTS = [...CONTACT_FIELDS, ...ADDRESS_PARTS];
export type Input = (typeof INPUTS)[number];

const isOfAddress = (input: Input): input is (typeof ADDRESS_PARTS)[number] =>
  ADDRESS_PARTS.some((part) => part === input);

export const storedValue = (customer: Customer | undefined, input: Input) =>
  isOfAddress(input) ? customer?.address?.[input] : customer?.[input];

const isAskedByShop = ({ details }: Transaction, input: Input) =>
  !isOfAddress(input) && details.checkout?.[`is_${input}_required`] === true;

/** Whether the buyer has to fill it in to pay by `method`. */
export function isNeeded(payment: Transaction, method: Method, input: Input): boolean {
  const field: BuyerField = isOfAddress(input) ? "address" : input;
  return method.needs.includes(field) || isAskedByShop(payment, input);
}

/** Steps that leave out `payment_method` leave the buyer no choice. What steps do to the page is ours. */
export function methodsToChooseFrom(payment: Transaction): Method[] {
  const { steps = [] } = payment.details.checkout ?? {};
  return steps.length === 0 || steps.includes("payment_method") ? offeredMethods(payment) : [methodOf(payment)];
}

/** An input that the form lacks keeps its stored value, and one that was emptied loses it. */
function customerIn(form: CheckoutForm, stored: Customer | undefined) {
  const filledIn = (inputs: readonly Input[]) => {
    const values = inputs.map((input) => {
      const typed = input === "phone" ? form.phone?.replace(/[\s()-]/g, "") : form[input];
      return [input, (typed ?? storedValue(stored, input))?.trim()];
    });
    return values.some(([, value]) => value) ? Object.fromEntries(values.filter(([, value]) => value)) : undefined;
  };
  const [contact, address] = [filledIn(CONTACT_FIELDS), filledIn(ADDRESS_PARTS)];
  return contact || address ? { ...contact, address } : undefined;
}

/** What the form adds to the payment, or what is wrong with each of its fields. */
export function readForm(
  payment: Transaction,
  form: CheckoutForm,
): { details: TransactionDetails } | { errors: CheckoutForm } {
  const method = methodsToChooseFrom(payment).find(({ code }) => code === (form.method ?? methodOf(payment).code));
  if (!method) return { errors: { method: "Choose one of these methods." } };
  const isPaying = form.outcome !== "failed" && form.outcome !== "expired";

  const checked = check(customerSchema.optional(), customerIn(form, undefined));
  if ("problems" in checked) {
    if (!isPaying) return { details: { method: method.code } };
    return { errors: Object.fromEntries(checked.problems.map(({ path, cause }) => [path.at(-1), `This ${cause}.`])) };
  }
  const customer: Customer | undefined = customerIn(form, payment.details.customer);
  const missing = INPUTS.filter((input) => isNeeded(payment, method, input) && !storedValue(customer, input));
  if (!isPaying || missing.length === 0) return { details: { method: method.code, customer } };
  const why = (input: Input) =>
    isAskedByShop(payment, input) ? "The shop asks for this." : `Needed to pay by ${method.display_name}.`;
  return { errors: Object.fromEntries(missing.map((input) => [input, why(input)])) };
}
