import { dayOf } from "../../../../shared/calendar.ts";
import { SECOND_MS } from "../../../../shared/time.ts";
import type { CheckoutForm } from "../../../checkout.ts";
import { formatAmount } from "../../amounts.ts";
import { TEST_CARDS, VISA } from "../../cards.ts";
import type { Invoice } from "../records.ts";
import { totalsOf } from "../totals.ts";

export const dateOf = (seconds: number) => dayOf(seconds * SECOND_MS);

const spaced = (number: string) => number.replace(/\d{4}(?=\d)/g, "$& ");

export const Problem = ({ children }: { children: string | undefined }) =>
  children ? (
    <span class="error" role="alert">
      {children}
    </span>
  ) : null;

/** The first thing that was wrong with a form. */
export const problemIn = (errors: CheckoutForm | undefined) => Object.values(errors ?? {})[0];

export const CardChoice = ({ chosen = VISA.number }: { chosen?: string }) => (
  <label>
    Card
    <select name="card">
      {TEST_CARDS.map(({ number, label }) => (
        <option key={number} value={number} selected={number === chosen}>
          {spaced(number)} {label}
        </option>
      ))}
    </select>
  </label>
);

export function InvoiceLines({ invoice }: { invoice: Invoice }) {
  const { subtotal, total, due } = totalsOf(invoice);
  const rows: [string, number][] = invoice.lines.map(({ description, amount }) => [description ?? "Item", amount]);
  if (total !== subtotal) rows.push(["Discount", total - subtotal]);
  if (due !== Math.max(0, total)) rows.push(["Balance", due - total]);
  return (
    <table>
      {[...rows, ["Amount due", due] as const].map(([words, amount], index) => (
        <tr key={index}>
          <td>{words}</td>
          <td>{formatAmount(amount, invoice.currency)}</td>
        </tr>
      ))}
    </table>
  );
}
