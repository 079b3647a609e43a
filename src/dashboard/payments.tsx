import type { Payment } from "../control/responses.ts";
import { typedAmount } from "../shared/input/amount.ts";
import type { Outcome } from "../shared/vocabulary.ts";
import { Action } from "./parts/action.tsx";
import { Card } from "./parts/card.tsx";
import { Command } from "./parts/command.tsx";
import { Choice, Field, Form, parsedField, type Values } from "./parts/form.tsx";
import { dueIn } from "./parts/times.ts";
import { useBoard } from "./state/board.ts";
import { showing } from "./state/view.ts";

const VERBS: Record<Outcome, string> = { succeeded: "Pay", expired: "Expire", failed: "Fail" };

function Pending({ payment: { id, amount_text, external_id, expires_at, checkout_url } }: { payment: Payment }) {
  const { client, gateway, view, go, now } = useBoard();
  const settle = async (outcome: Outcome) =>
    go(showing(view, (await client.payments.settle(id, { outcome })).event_id));
  return (
    <li class="entry">
      <p class="entry-title">
        <strong>{amount_text}</strong>
        <small>pending, expires {dueIn(expires_at, now)}</small>
      </p>
      <code>{external_id ?? id}</code>
      <div class="buttons">
        {gateway.outcomes.map((outcome) => (
          <Action key={outcome} run={() => settle(outcome)}>
            {VERBS[outcome]}
          </Action>
        ))}
        <a href={checkout_url} target="_blank" rel="noreferrer">
          Checkout page
        </a>
      </div>
    </li>
  );
}

export function Payments() {
  const { client, gateway, mode, view, go, pending } = useBoard();

  async function make(values: Values): Promise<void> {
    const { external_id, outcome, method } = values;
    const amount = parsedField(values, "amount", typedAmount(gateway.currency, gateway.amount_decimals));
    const payment = { mode, external_id, method, amount };
    if (outcome === "pending") await client.payments.create(payment);
    else go(showing(view, (await client.pay({ ...payment, outcome: outcome as Outcome })).event_id));
  }

  const asOptions = (values: string[]) => values.map((value): [string, string] => [value, value]);
  return (
    <Card name="Payments">
      <div class="padded">
        <Form submit="Make payment" onSubmit={make}>
          <Field
            label="Amount"
            name="amount"
            placeholder={
              gateway.amount_decimals > 0 || gateway.currency === "IDR"
                ? gateway.amount_example
                : `150000 is ${gateway.amount_example}`
            }
          />
          <Field label="Order id" name="external_id" placeholder="optional" />
          <Choice label="Outcome" name="outcome" options={asOptions([...gateway.outcomes, "pending"])} />
          {gateway.methods.length > 1 && (
            <Choice label="Method" name="method" options={[["", "any"], ...asOptions(gateway.methods)]} />
          )}
        </Form>
      </div>
      <ul>
        {pending.data.map((payment) => (
          <Pending key={payment.id} payment={payment} />
        ))}
      </ul>
      {pending.has_more && (
        <footer>
          <small>
            Older ones are pending too: <Command words="payments list --status pending" />
          </small>
        </footer>
      )}
    </Card>
  );
}
