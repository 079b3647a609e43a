import type { Payment } from "../control/responses.ts";
import { typedAmount } from "../shared/input/amount.ts";
import { Action } from "./parts/action.tsx";
import { Card } from "./parts/card.tsx";
import { Field, Form, parsedField } from "./parts/form.tsx";
import { useBoard } from "./state/board.ts";

function standingOf({ dispute, refunded, amount }: Payment): string {
  if (dispute) return `dispute ${dispute}`;
  return refunded === 0 ? "paid" : refunded < amount ? "partly refunded" : "refunded";
}

function PaidEntry({ payment }: { payment: Payment }) {
  const { client, gateway } = useBoard();
  const { id, amount_text, external_id, dispute, refunded, amount, currency, amount_decimals: decimals } = payment;
  const hasMoney = refunded < amount && (dispute ?? "won") === "won";
  return (
    <li class="entry" tabIndex={-1}>
      <p class="entry-title">
        <strong>{amount_text}</strong>
        <small>{standingOf(payment)}</small>
      </p>
      <code>{external_id ?? id}</code>
      <div class="buttons">
        {hasMoney && <Action run={() => client.refunds.create({ payment_id: id })}>Refund all</Action>}
        {hasMoney && !dispute && gateway.has_disputes && <Action run={() => client.disputes.open(id)}>Dispute</Action>}
        {dispute === "open" && <Action run={() => client.disputes.resolve(id, "won")}>Win it</Action>}
        {dispute === "open" && <Action run={() => client.disputes.resolve(id, "lost")}>Lose it</Action>}
      </div>
      {hasMoney && (
        <details>
          <summary>Refund a part</summary>
          <Form
            submit="Refund this"
            onSubmit={async (values) =>
              void (await client.refunds.create({
                payment_id: id,
                amount: parsedField(values, "amount", typedAmount(currency, decimals)) ?? 0,
              }))
            }
          >
            <Field
              label="Part to refund"
              name="amount"
              placeholder={`at most ${((amount - refunded) / 10 ** decimals).toFixed(decimals)}`}
            />
          </Form>
        </details>
      )}
    </li>
  );
}

export function Paid() {
  const { paid } = useBoard();
  if (paid.length === 0) return null;
  return (
    <Card name="Latest paid">
      <ul>
        {paid.map((payment) => (
          <PaidEntry key={payment.id} payment={payment} />
        ))}
      </ul>
    </Card>
  );
}
