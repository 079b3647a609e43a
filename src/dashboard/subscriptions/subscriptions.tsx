import type { SubscriptionDetail } from "../../control/responses.ts";
import { outlookOf, planWords } from "../../control/words.ts";
import { hasEnded, type SubscriptionStatus } from "../../shared/subscription.ts";
import type { DeliveryStatus } from "../../shared/vocabulary.ts";
import { Action } from "../parts/action.tsx";
import { Card } from "../parts/card.tsx";
import { Command } from "../parts/command.tsx";
import { Status } from "../parts/status.tsx";
import { useBoard } from "../state/board.ts";
import { Line } from "./line.tsx";

const LOOKS: Record<SubscriptionStatus, DeliveryStatus> = {
  incomplete: "pending",
  incomplete_expired: "no_endpoint",
  trialing: "delivered",
  active: "delivered",
  past_due: "retrying",
  unpaid: "exhausted",
  paused: "held",
  canceled: "no_endpoint",
};

function Buttons({
  subscription: { id, status, cancel_at, fails_next, clock_id, invoices },
}: {
  subscription: SubscriptionDetail;
}) {
  const { subscriptions } = useBoard().client;
  const isRunning = status !== "paused" && status !== "incomplete";
  return (
    <div class="buttons">
      <Action run={() => subscriptions.renew(id)} disabled={!isRunning || clock_id !== null}>
        Next renewal
      </Action>
      <Action run={() => subscriptions.failNext(id)} disabled={!isRunning || fails_next}>
        Fail next renewal
      </Action>
      <Action run={() => subscriptions.pay(id)} disabled={!invoices.some((each) => each.status === "open")}>
        Pay what is owed
      </Action>
      {cancel_at !== null || status === "paused" ? (
        <Action run={() => subscriptions.resume(id)}>Resume</Action>
      ) : (
        <Action run={() => subscriptions.cancel(id, { at: "period_end" })}>Cancel at period end</Action>
      )}
      <Action run={() => subscriptions.cancel(id)}>Cancel now</Action>
    </div>
  );
}

export function Subscriptions() {
  const { subscriptions, client, mode } = useBoard();
  if (!subscriptions) return null;
  return (
    <Card name="Subscriptions" tools={<Action run={() => client.subscriptions.create({ mode })}>Subscribe</Action>}>
      <ul>
        {subscriptions.data.map((each) => (
          <li key={each.id} class="entry" tabIndex={-1}>
            <p class="entry-title">
              <strong>{planWords(each)}</strong>
              <Status of={LOOKS[each.status]} words={each.status.replace("_", " ")} />
            </p>
            <small>
              {each.email ?? each.customer_id}, {outlookOf(each)} · <code>{each.id}</code>
            </small>
            <Line subscription={each} />
            {!hasEnded(each) && <Buttons subscription={each} />}
          </li>
        ))}
      </ul>
      {subscriptions.has_more && (
        <footer>
          <small>
            For all of them: <Command words="subscriptions list" />
          </small>
        </footer>
      )}
    </Card>
  );
}
