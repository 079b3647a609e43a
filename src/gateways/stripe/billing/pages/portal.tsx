// The customer portal: the buyer cancels, resumes, changes plan and changes card.

import type { ComponentChildren } from "preact";
import { HookladderError } from "../../../../shared/errors.ts";
import { hasEnded } from "../../../../shared/subscription.ts";
import type { Page } from "../../../checkout.ts";
import { formatAmount } from "../../amounts.ts";
import type { StripeOptions } from "../../options.ts";
import { type Books, booksFor, commandOn } from "../books.ts";
import { methodFor } from "../life/collecting.ts";
import { costOf, nameOf } from "../life/drafting.ts";
import { nextInvoice } from "../life/renewing.ts";
import { recurrenceText } from "../periods.ts";
import { first } from "../reader.ts";
import type { PortalFlow, PortalSession, PortalSettings, Subscription } from "../records.ts";
import { totalsOf } from "../totals.ts";
import { CardChoice, dateOf, InvoiceLines, Problem, problemIn } from "./parts.tsx";
import { confirmFlow, FLOW_ACTIONS, plansFor, settingsOf, submitPortal } from "./portal-actions.ts";

const INVOICE_ROWS = 12;

interface Shown {
  books: Books;
  subscription: Subscription;
}

const Form = ({
  action,
  words,
  about,
  children,
}: {
  action: string;
  words: string;
  about?: Subscription;
  children?: ComponentChildren;
}) => (
  <form method="post">
    {about && <input type="hidden" name="subscription" value={about.id} />}
    {children}
    <p class="actions">
      <button type="submit" name="action" value={action}>
        {words}
      </button>
    </p>
  </form>
);

function standingOf({ status, cancel_at, period }: Subscription): string {
  if (cancel_at !== null) return `It will be canceled on ${dateOf(cancel_at)}.`;
  if (status === "trialing") return `The trial ends on ${dateOf(period.end)}.`;
  return status === "active" ? `It renews on ${dateOf(period.end)}.` : `It is ${status.replace("_", " ")}.`;
}

function Plan({ books, subscription }: Shown) {
  const { items, currency, recurrence } = subscription;
  return (
    <>
      <h2>
        {items
          .map(({ price, quantity }) => `${quantity === 1 ? "" : `${quantity} × `}${nameOf(books, price)}`)
          .join(", ")}
      </h2>
      <p>
        {formatAmount(costOf(books, items), currency)} every {recurrenceText(recurrence)}. {standingOf(subscription)}
      </p>
    </>
  );
}

const PlanForm = ({ books, subscription, settings }: Shown & { settings: PortalSettings }) => (
  <Form action="change" words="Change plan" about={subscription}>
    <label>
      Plan
      <select name="price">
        {plansFor(books, subscription, settings).map(({ id, unit_amount, currency, recurring }) => (
          <option key={id} value={id}>
            {nameOf(books, id)}, {formatAmount(unit_amount, currency)} every {recurring && recurrenceText(recurring)}
          </option>
        ))}
      </select>
    </label>
    <label>
      Quantity <input type="number" name="quantity" min="1" value={subscription.items[0]?.quantity} required />
    </label>
  </Form>
);

function Confirmation({ books, flow, settings }: { books: Books; flow: PortalFlow; settings: PortalSettings }) {
  const preview = books.preview();
  const before = preview.linked("subscription", flow.subscription ?? "").latest_invoice;
  const subscription = confirmFlow(preview, flow, settings);
  const plan = Plan({ books: preview, subscription });
  const isDueNow = subscription.latest_invoice !== before;
  const invoice = isDueNow
    ? preview.linked("invoice", subscription.latest_invoice ?? "")
    : nextInvoice(preview, subscription.id);
  return (
    <Form action="confirm" words="Confirm" about={subscription}>
      {plan}
      {invoice && <p>{isDueNow ? "To pay now:" : "The next invoice:"}</p>}
      {invoice && <InvoiceLines invoice={invoice} />}
    </Form>
  );
}

function Portal({ books, session }: { books: Books; session: PortalSession }) {
  const [{ customer, flow }, settings] = [session, settingsOf(books, session)];
  const only = flow && !flow.isDone ? FLOW_ACTIONS[flow.type] : undefined;
  const shows = (action: string) => action === (only ?? action) && !settings.without?.includes(action);
  const all = [...books.all("subscription", { customer })].filter((each) => !hasEnded(each));
  const subscriptions = all.filter(({ id }) => !only || id === flow?.subscription);
  const saved = books.linked("customer", customer).default_payment_method;
  const method = all[0] ? methodFor(books, all[0]) : saved && books.linked("payment_method", saved);
  if (flow && only === "confirm" && subscriptions[0]) return Confirmation({ books, flow, settings });
  return (
    <>
      {flow?.isDone && flow.message !== undefined && <p role="status">{flow.message || "That is done."}</p>}
      {subscriptions.length === 0 && only !== "card" && <p>There is no current subscription.</p>}
      {subscriptions.map((subscription) => {
        const isHalted = subscription.cancel_at !== null || subscription.status === "paused";
        return (
          <section key={subscription.id}>
            <Plan books={books} subscription={subscription} />
            {shows("change") && !isHalted && !subscription.schedule && (
              <PlanForm books={books} subscription={subscription} settings={settings} />
            )}
            {shows("cancel") && subscription.cancel_at === null && (
              <Form action="cancel" words="Cancel subscription" about={subscription} />
            )}
            {shows("resume") && isHalted && <Form action="resume" words="Resume subscription" about={subscription} />}
          </section>
        );
      })}
      {shows("card") && (
        <section>
          <h2>Payment method</h2>
          <p>{method ? `The card ending in ${method.card.slice(-4)}.` : "There is none."}</p>
          <Form action="card" words="Change card">
            <CardChoice />
          </Form>
        </section>
      )}
      {!only && (
        <table aria-label="Invoices">
          {first(books.all("invoice", { customer }), INVOICE_ROWS, ({ status }) => status !== "draft").map(
            (invoice) => (
              <tr key={invoice.id}>
                <td>
                  <a href={`../invoice/${invoice.id}`}>{dateOf(invoice.created)}</a>
                </td>
                <td>{invoice.status}</td>
                <td>{formatAmount(totalsOf(invoice).total, invoice.currency)}</td>
              </tr>
            ),
          )}
        </table>
      )}
    </>
  );
}

/** A flow that was right when it was made may no longer be. */
function orProblem(render: () => ComponentChildren): ComponentChildren {
  try {
    return render();
  } catch (error) {
    if (!(error instanceof HookladderError)) throw error;
    return <Problem>{error.message}</Problem>;
  }
}

const KIND = "billing_portal.session";

export const portalPage = (options: StripeOptions): Page => ({
  title: "customer portal",
  render(state, id, errors) {
    const books = booksFor(options, state, KIND, id);
    const session = books.find(KIND, id) && books.get(KIND, id);
    return (
      session && (
        <>
          <h1>Billing</h1>
          <p>
            <small>{books.linked("customer", session.customer).email ?? session.customer}</small>
          </p>
          <Problem>{problemIn(errors)}</Problem>
          {orProblem(() => Portal({ books, session }))}
          {session.return_url && <a href={session.return_url}>Back to the shop</a>}
        </>
      )
    );
  },
  submit: (id, form) =>
    commandOn(options, KIND, id, (books, session) => ({ next: submitPortal(books, session, form) })),
});
