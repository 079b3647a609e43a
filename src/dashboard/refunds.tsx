import type { Refund } from "../control/responses.ts";
import type { DeliveryStatus, RefundStatus } from "../shared/vocabulary.ts";
import { Action } from "./parts/action.tsx";
import { Card } from "./parts/card.tsx";
import { Command } from "./parts/command.tsx";
import { Status } from "./parts/status.tsx";
import { useBoard } from "./state/board.ts";

const LOOKS: Record<RefundStatus, DeliveryStatus> = { succeeded: "delivered", failed: "exhausted", pending: "held" };

function RefundEntry({ refund: { id, status, amount_text, external_id, payment_id, reason } }: { refund: Refund }) {
  const { client } = useBoard();
  return (
    <li class="entry" tabIndex={-1}>
      <p class="entry-title">
        <strong>{amount_text}</strong>
        <Status of={LOOKS[status]} words={status} />
      </p>
      <code>{external_id ?? payment_id}</code>
      {reason && <small>{reason}</small>}
      {status === "pending" && (
        <div class="buttons">
          <Action run={() => client.refunds.resolve(id, "succeeded")}>Let it succeed</Action>
          <Action run={() => client.refunds.resolve(id, "failed")}>Let it fail</Action>
        </div>
      )}
    </li>
  );
}

export function Refunds() {
  const { refunds } = useBoard();
  if (refunds.data.length === 0) return null;
  return (
    <Card name="Refunds">
      <ul>
        {refunds.data.map((refund) => (
          <RefundEntry key={refund.id} refund={refund} />
        ))}
      </ul>
      {refunds.has_more && (
        <footer>
          <small>
            For all of them: <Command words="refunds list" />
          </small>
        </footer>
      )}
    </Card>
  );
}
