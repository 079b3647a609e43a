import { formatAmount, parseAmount } from "../shared/input/amount.ts";
import type { Outcome } from "../shared/vocabulary.ts";
import { Action } from "./parts/action.tsx";
import { Choice, Field, Form } from "./parts/form.tsx";
import { dueIn } from "./parts/times.ts";
import { useBoard } from "./state/board.ts";
import { showing } from "./state/view.ts";

const VERBS: Record<Outcome, string> = { succeeded: "Pay", expired: "Expire", failed: "Fail" };

export function Payments() {
  const { client, gateway, view, go, pending, now } = useBoard();

  async function make({ amount, external_id, outcome }: Partial<Record<string, string>>): Promise<void> {
    const payment = { mode: view.mode, external_id, amount: amount === undefined ? undefined : parseAmount(amount) };
    if (outcome === "pending") await client.payments.create(payment);
    else go(showing(view, (await client.pay({ ...payment, outcome: outcome as Outcome })).event_id));
  }

  return (
    <section class="card" aria-label="Payments">
      <header>
        <h2>Payments</h2>
      </header>
      <div class="padded">
        <Form submit="Make payment" onSubmit={make}>
          <Field label="Amount" name="amount" placeholder={formatAmount(150_000, gateway.currency)} />
          <Field label="Order id" name="external_id" placeholder="optional" />
          <Choice
            label="Outcome"
            name="outcome"
            options={[...gateway.outcomes, "pending"].map((outcome) => [outcome, outcome])}
          />
        </Form>
      </div>
      <ul>
        {pending.data.map(({ id, amount, currency, external_id, expires_at }) => (
          <li key={id} class="entry">
            <p class="entry-title">
              <strong>{formatAmount(amount, currency)}</strong>
              <small>pending, expires {dueIn(expires_at, now)}</small>
            </p>
            <code>{external_id ?? id}</code>
            <div class="buttons">
              {gateway.outcomes.map((outcome) => (
                <Action
                  key={outcome}
                  run={async () => go(showing(view, (await client.payments.settle(id, { outcome })).event_id))}
                >
                  {VERBS[outcome]}
                </Action>
              ))}
            </div>
          </li>
        ))}
      </ul>
      {pending.has_more && (
        <footer>
          <small>
            Older ones are pending too: <code>hookladder payments list</code>
          </small>
        </footer>
      )}
    </section>
  );
}
