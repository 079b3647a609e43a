import type { StoredPayment } from "../shared/payment.ts";
import type { Checkout } from "./checkout.ts";

export interface Item {
  name: string;
  quantity: number;
}

export const ItemList = ({ description, items = [] }: { description?: string; items?: Item[] }) => (
  <>
    {description && <p>{description}</p>}
    {items.map(({ name, quantity }, index) => (
      <p key={index}>
        {quantity} × {name}
      </p>
    ))}
  </>
);

/** The part of a checkout that asks only how to pay. `offered` gives each method's label. */
export function methodChoice(
  offered: (payment: StoredPayment) => Record<string, string>,
): Pick<Checkout, "Fields" | "read"> {
  const usualOf = (payment: StoredPayment) =>
    Object.keys(offered(payment)).find((method) => method === payment.details.method) ??
    Object.keys(offered(payment))[0];
  return {
    Fields: ({ payment, errors }) => (
      <fieldset>
        <legend>Method</legend>
        {Object.entries(offered(payment)).map(([method, label]) => (
          <label key={method}>
            <input type="radio" name="method" value={method} checked={method === usualOf(payment)} /> {label}
          </label>
        ))}
        {errors?.method && (
          <span class="error" role="alert">
            {errors.method}
          </span>
        )}
      </fieldset>
    ),
    read: (payment, { method = usualOf(payment) ?? "" }) =>
      Object.hasOwn(offered(payment), method)
        ? { details: { method } }
        : { errors: { method: "Choose one of these." } },
  };
}
