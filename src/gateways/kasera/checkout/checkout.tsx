import type { Checkout, CheckoutState } from "../../checkout.ts";
import { formatAmount } from "../../indonesia.ts";
import { CONTACT_FIELDS, type Transaction } from "../details.ts";
import { methodOf } from "../methods.ts";
import { INPUTS, type Input, isNeeded, methodsToChooseFrom, readForm, storedValue } from "./form.ts";

type State = CheckoutState & { payment: Transaction };

const LABELS: Record<Input, string> = {
  name: "Name",
  email: "Email",
  phone: "Phone",
  line: "Street address",
  city: "City",
  postal_code: "Postal code",
};

const KEYBOARDS = { email: "email", phone: "tel", postal_code: "numeric" } as const;

const Problem = ({ text }: { text: string | undefined }) =>
  text ? (
    <span class="error" role="alert">
      {text}
    </span>
  ) : null;

function BuyerFields({ payment, form, errors }: State) {
  const offered = methodsToChooseFrom(payment);
  const asked: readonly Input[] = payment.details.checkout?.steps?.includes("customer") ? CONTACT_FIELDS : [];
  return INPUTS.map((input) => {
    const needing = offered.filter((method) => isNeeded(payment, method, input));
    if (needing.length === 0 && !asked.includes(input)) return null;
    const isAlwaysNeeded = needing.length === offered.length;
    const need = needing.length === 0 ? "optional" : needing[0]?.bank ? "for a virtual account" : "for PayLater";
    return (
      <label key={input}>
        {LABELS[input]} {!isAlwaysNeeded && <small>({need})</small>}
        <input
          name={input}
          value={form?.[input] ?? storedValue(payment.details.customer, input)}
          required={isAlwaysNeeded}
          aria-invalid={Boolean(errors?.[input])}
          inputMode={Reflect.get(KEYBOARDS, input)}
        />
        <Problem text={errors?.[input]} />
      </label>
    );
  });
}

function MethodChoice({ payment, form, errors }: State) {
  const offered = methodsToChooseFrom(payment);
  const chosen = offered.find(({ code }) => code === form?.method) ?? methodOf(payment);
  return (
    <fieldset>
      <legend>Method</legend>
      {offered.map(({ code, display_name }) => (
        <label key={code}>
          <input type="radio" name="method" value={code} checked={code === chosen.code} /> {display_name}
        </label>
      ))}
      <Problem text={errors?.method} />
    </fieldset>
  );
}

function Fields(state: State) {
  const isBuyerFirst = state.payment.details.checkout?.steps?.[0] === "customer";
  return (
    <>
      {isBuyerFirst && <BuyerFields {...state} />}
      <MethodChoice {...state} />
      {!isBuyerFirst && <BuyerFields {...state} />}
    </>
  );
}

function Summary({ payment: { details, currency } }: State) {
  return (
    <>
      {details.description && <p>{details.description}</p>}

      <table>
        {details.order_items?.map(({ name, price, quantity }, index) => (
          <tr key={index}>
            <td>
              {quantity} × {name}
            </td>
            <td>{formatAmount(price * quantity, currency)}</td>
          </tr>
        ))}
      </table>
    </>
  );
}

/** Where the buyer goes afterwards. The merchant's own query is left as it is. */
function returnUrl({ details, publicId, status }: Transaction): string | undefined {
  if (!details.return_url) return undefined;
  const url = new URL(details.return_url);
  url.search += `${url.search ? "&" : ""}${new URLSearchParams({ id: publicId, status })}`;
  return url.href;
}

export const checkout: Checkout = { Summary, Fields, read: readForm, readsEveryEnding: true, returnUrl };
