import { createHash } from "node:crypto";
import { render } from "preact-render-to-string";
import { offeredMethods } from "../../gateways/kasera/api/methods.ts";
import { returnUrl } from "../../gateways/kasera/api/transaction.ts";
import { BUYER_FIELDS, type Form, fieldsNeeded } from "../../gateways/kasera/checkout/form.ts";
import { formatRupiah } from "../../shared/input/amount.ts";
import { isoTime, readableTime } from "../../shared/time.ts";
import type { StoredPayment } from "../../store/payments.ts";
import { STYLE } from "./style.ts";

export interface PageState {
  payment: StoredPayment | undefined;
  /** What was sent, when the form is shown again. */
  form?: Form;
  errors?: Form;
}

type Known = PageState & { payment: StoredPayment };

export const PAGE_POLICY = `default-src 'none'; style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'; base-uri 'none'; frame-ancestors 'none'`;

const LABELS = { name: "Name", email: "Email", phone: "Phone" };

const Problem = ({ text }: { text: string | undefined }) =>
  text ? (
    <span class="error" role="alert">
      {text}
    </span>
  ) : null;

function BuyerFields({ payment, form, errors }: Known) {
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

function PayForm(state: Known) {
  const offered = offeredMethods(state.payment);
  const chosen = offered.find(({ code }) => code === state.form?.method) ?? offered[0];
  return (
    <form method="post">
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
      <p class="actions">
        <button type="submit" name="outcome" value="succeeded">
          Pay
        </button>
        <button type="submit" name="outcome" value="failed" formNoValidate>
          Fail
        </button>
        <button type="submit" name="outcome" value="expired" formNoValidate>
          Expire
        </button>
      </p>
      <p>
        <small>Expires at {readableTime(isoTime(state.payment.expiresAt))} WIB, simulated time.</small>
      </p>
    </form>
  );
}

function Checkout(state: Known) {
  const { amount, details, externalId, publicId, mode, status } = state.payment;
  const back = returnUrl(state.payment);
  return (
    <>
      <h1>{formatRupiah(amount)}</h1>
      {details.description && <p>{details.description}</p>}
      <p>
        <small>
          {externalId ?? publicId}, {mode} mode
        </small>
      </p>
      <table>
        {details.order_items?.map(({ name, price, quantity }, index) => (
          <tr key={index}>
            <td>
              {quantity} × {name}
            </td>
            <td>{formatRupiah(price * quantity)}</td>
          </tr>
        ))}
      </table>
      {status === "pending" ? <PayForm {...state} /> : <h2>This payment has {status}.</h2>}
      {status !== "pending" && back && <a href={back}>Back to the shop</a>}
    </>
  );
}

export function renderPage({ payment, ...state }: PageState): string {
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Simulated checkout · Hookladder</title>
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <header>
          <strong>Hookladder simulator.</strong> No real money moves.
        </header>
        <main>
          {payment ? (
            <Checkout payment={payment} {...state} />
          ) : (
            <p>There is no such payment. The simulator may have been reset.</p>
          )}
        </main>
      </body>
    </html>
  );
  return `<!doctype html>${render(page)}`;
}
