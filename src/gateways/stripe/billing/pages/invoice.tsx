// An invoice's `hosted_invoice_url`, where its buyer pays it.

import type { Page } from "../../../checkout.ts";
import { declineWithBuyer } from "../../cards.ts";
import type { StripeOptions } from "../../options.ts";
import { booksFor, commandOn } from "../books.ts";
import { payAsBuyer } from "../life/checkout.ts";
import { typedCard } from "../life/customers.ts";
import { CardChoice, InvoiceLines, Problem, problemIn } from "./parts.tsx";

export const invoicePage = (options: StripeOptions): Page => ({
  title: "invoice",
  render(state, id, errors) {
    const invoice = booksFor(options, state, "invoice", id).find("invoice", id);
    if (!invoice || invoice.status === "draft") return undefined;
    return (
      <>
        <h1>Invoice {invoice.number}</h1>
        <h2>This invoice is {invoice.status}.</h2>
        <InvoiceLines invoice={invoice} />
        <Problem>{problemIn(errors)}</Problem>
        {(invoice.status === "open" || invoice.status === "uncollectible") && (
          <form method="post">
            <CardChoice />
            <p class="actions">
              <button type="submit" value="succeeded">
                Pay
              </button>
            </p>
          </form>
        )}
      </>
    );
  },
  submit: (id, form) =>
    commandOn(options, "invoice", id, (books, invoice) => {
      const card = typedCard(form.card ?? "");
      return { problem: payAsBuyer(books, invoice, card, declineWithBuyer(card))?.message };
    }),
});
