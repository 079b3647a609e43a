import { formatAmount } from "../../../shared/input/amount.ts";
import type { Checkout, CheckoutState } from "../../pages.ts";
import { offeredMethods } from "../api/methods.ts";
import { returnUrl } from "../api/transaction.ts";
import type { Transaction } from "../details.ts";
import { BUYER_FIELDS, fieldsNeeded, readForm } from "./form.ts";

type State = CheckoutState & { payment: Transaction };

const LABELS = { name: "Name", email: "Email", phone: "Phone" };

const Problem = ({ text }: { text: string | undefined }) =>
  text ? (
    <span class="error" role="alert">
      {text}
    </span>
  ) : null;

function BuyerFields({ payment, form, errors }: State) {
  const offered = offeredMethods(payment);
  return BUYER_FIELDS.map((field) => {
    const needing = offered.filter((method) => fieldsNeeded(payment, method).includes(field));
    const isAlwaysNeeded = needing.length === offered.length;
    return (
      needing.length > 0 && (
        <label key={field}>
          {LABELS[field]} {!isAlwaysNeeded && <small>(for a virtual account)</small>}
          <input
            name={field}
            value={form?.[field] ?? payment.details.customer?.[field]}
            required={isAlwaysNeeded}
            aria-invalid={Boolean(errors?.[field])}
            inputMode={field === "name" ? "text" : field === "phone" ? "tel" : "email"}
          />
          <Problem text={errors?.[field]} />
        </label>
      )
    );
  });
}

function Fields(state: State) {
  const offered = offeredMethods(state.payment);
  const chosen = offered.find(({ code }) => code === state.form?.method) ?? offered[0];
  return (
    <>
      <fieldset>
        <legend>Method</legend>
        {offered.map(({ code, display_name }) => (
          <label key={code}>
            <input type="radio" name="method" value={code} checked={code === chosen.code} /> {display_name}
          </label>
        ))}
        <Problem text={state.errors?.method} />
      </fieldset>
      <BuyerFields {...state} />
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

export const checkout: Checkout = { Summary, Fields, read: readForm, returnUrl };
