import { useEffect, useState } from "preact/hooks";
import type { Endpoint } from "../../control/responses.ts";
import { describeBulkResend, describeFault, shortAnswer } from "../../control/words.ts";
import { Action } from "../parts/action.tsx";
import { Status } from "../parts/status.tsx";
import { graceLeftOf, roughSpan } from "../parts/times.ts";
import { useBoard } from "../state/board.ts";
import { showing } from "../state/view.ts";
import { PANELS } from "./panels.tsx";

type PanelName = keyof typeof PANELS;
const PANEL_NAMES = Object.keys(PANELS) as PanelName[];

/** What is unusual about an endpoint just now, with the button that ends it. */
function Conditions({ endpoint, exhausted }: { endpoint: Endpoint; exhausted: number }) {
  const { client, gateway, now } = useBoard();
  const { id, fault, events } = endpoint;
  const graceLeft = graceLeftOf(endpoint, now);
  const resendExhausted = async () =>
    describeBulkResend(await client.deliveries.resendAll({ endpoint_id: id, status: "exhausted", pings: false }));
  const clear = async () => {
    await client.faults.clear(id);
    return fault?.kind === "delay" && "Cleared. Attempts that it has already delayed keep their later time.";
  };
  return (
    <>
      {events.length < gateway.event_types.length && (
        <p class="condition">Gets only {events.join(", ") || "the payments that name its URL"}</p>
      )}
      {fault && !(fault.ends_at && Date.parse(fault.ends_at) <= now) && (
        <p class="condition warning">
          Fault: {describeFault(fault, gateway.time_zone)} <Action run={clear}>Clear</Action>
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
  const { id, name, url, enabled } = endpoint;
  const [open, setOpen] = useState<PanelName>();
  // Its secret is the next thing that a new endpoint's owner needs.
  useEffect(() => setOpen((was) => (isNew ? "Secret" : was === "Secret" ? undefined : was)), [isNew]);
  const counts = totals.endpoints.find(({ endpoint_id }) => endpoint_id === id)?.counts;
  // A panel that has been typed in is hidden and not dropped, until it is submitted.
  const [drafts, setDrafts] = useState<PanelName[]>([]);
  const withoutDraft = (panel: PanelName) => drafts.filter((each) => each !== panel);

  const ping = async () => {
    const {
      event_id,
      attempts: [attempt],
    } = await client.endpoints.ping(id);
    go(showing(view, event_id));
    return attempt && `Ping to ${name}: ${shortAnswer(attempt)}.`;
  };

  return (
    <li class="entry" aria-label={name} tabIndex={-1}>
      <p class="entry-title">
        <strong>{name}</strong>
        {enabled ? (
          <small>enabled</small>
        ) : (
          <Status of="held" words={`disabled, ${(counts?.held ?? 0).toLocaleString("en")} held`} />
        )}
      </p>
      {url ? <code>{url}</code> : <small>No URL yet, so it gets no events.</small>}
      <Conditions endpoint={endpoint} exhausted={counts?.exhausted ?? 0} />
      <div class="buttons slim">
        {gateway.ping_type && (
          <Action run={ping} disabled={!enabled || !url}>
            Ping
          </Action>
        )}
        <Action run={() => client.endpoints.update(id, { enabled: !enabled })}>{enabled ? "Disable" : "Enable"}</Action>
        {PANEL_NAMES.map((panel) => (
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
      {PANEL_NAMES.filter((panel) => panel === open || drafts.includes(panel)).map((panel) => {
        const Panel = PANELS[panel];
        const close = () => {
          setDrafts(withoutDraft(panel));
          setOpen(undefined);
        };
        return (
          <div key={panel} hidden={panel !== open} onInput={() => setDrafts([...withoutDraft(panel), panel])}>
            <div class="panel">
              <Panel endpoint={endpoint} close={close} />
            </div>
          </div>
        );
      })}
    </li>
  );
}
