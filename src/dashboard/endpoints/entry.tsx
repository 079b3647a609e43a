import { useEffect, useRef, useState } from "preact/hooks";
import type { Endpoint } from "../../control/responses.ts";
import { describeFault, shortAnswer } from "../../control/words.ts";
import { counted } from "../../shared/text.ts";
import { Action } from "../parts/action.tsx";
import { Status } from "../parts/status.tsx";
import { roughSpan } from "../parts/times.ts";
import { useBoard } from "../state/board.ts";
import { showing } from "../state/view.ts";
import { PANELS } from "./panels.tsx";

type PanelName = keyof typeof PANELS;

/** What is unusual about an endpoint just now, each with the button that ends it. */
function Conditions({
  endpoint: { id, fault, previous_secret_expires_at: graceEnd },
  exhausted,
  keepFocus,
}: {
  endpoint: Endpoint;
  exhausted: number;
  keepFocus(): void;
}) {
  const { client, now } = useBoard();
  const graceLeft = graceEnd ? Date.parse(graceEnd) - now : 0;
  const resendExhausted = async () => {
    const { count, skipped } = await client.deliveries.resendAll({ endpoint_id: id, status: "exhausted" });
    keepFocus();
    return skipped > 0
      ? `Resent ${count}; ${skipped} skipped, as the endpoint is disabled.`
      : `Resent ${counted(count, "delivery", "deliveries")}.`;
  };
  return (
    <>
      {fault && !(fault.ends_at && Date.parse(fault.ends_at) <= now) && (
        <p class="condition warning">
          Fault: {describeFault(fault)} <Action run={() => client.faults.clear(id).then(keepFocus)}>Clear</Action>
        </p>
      )}
      {graceLeft > 0 && <p class="condition">Rotated: the old secret also signs for {roughSpan(graceLeft)}</p>}
      {exhausted > 0 && (
        <p class="condition">
          {exhausted.toLocaleString("en")} exhausted <Action run={resendExhausted}>Resend all</Action>
        </p>
      )}
    </>
  );
}

export function EndpointEntry({ endpoint, isNew }: { endpoint: Endpoint; isNew: boolean }) {
  const { client, gateway, totals, view, go } = useBoard();
  const entry = useRef<HTMLLIElement>(null);
  // For when the control that has the focus is about to go away.
  const keepFocus = () => entry.current?.focus();
  const close = () => {
    keepFocus();
    setOpen(undefined);
  };
  const { id, name, url, enabled } = endpoint;
  const [open, setOpen] = useState<PanelName>();
  // Its secret is the next thing that a new endpoint's owner needs.
  useEffect(() => setOpen(isNew ? "Secret" : undefined), [isNew]);
  const counts = totals.endpoints.find(({ endpoint_id }) => endpoint_id === id)?.counts;
  const Panel = open && PANELS[open];

  const ping = async () => {
    const {
      event_id,
      attempts: [attempt],
    } = await client.endpoints.ping(id);
    go(showing(view, event_id));
    return attempt && `Ping to ${name}: ${shortAnswer(attempt)}.`;
  };

  return (
    <li class="entry" aria-label={name} ref={entry} tabIndex={-1}>
      <p class="entry-title">
        <strong>{name}</strong>
        {enabled ? (
          <small>enabled</small>
        ) : (
          <Status of="held" words={`disabled, ${(counts?.held ?? 0).toLocaleString("en")} held`} />
        )}
      </p>
      {url ? <code>{url}</code> : <small>No URL yet, so it gets no events.</small>}
      <Conditions endpoint={endpoint} exhausted={counts?.exhausted ?? 0} keepFocus={keepFocus} />
      <div class="buttons slim">
        {gateway.ping_type && (
          <Action run={ping} disabled={!enabled || !url}>
            Ping
          </Action>
        )}
        <Action run={() => client.endpoints.update(id, { enabled: !enabled })}>{enabled ? "Disable" : "Enable"}</Action>
        {(Object.keys(PANELS) as PanelName[]).map((panel) => (
          <button
            key={panel}
            type="button"
            aria-expanded={open === panel}
            onClick={() => setOpen(open === panel ? undefined : panel)}
          >
            {panel}
          </button>
        ))}
      </div>
      {Panel && (
        <div class="panel">
          <Panel endpoint={endpoint} close={close} />
        </div>
      )}
    </li>
  );
}
