import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { EventCopy } from "../../control/responses.ts";
import { rungOf, shortAnswer } from "../../control/words.ts";
import { curlCommand } from "../../shared/curl.ts";
import { MASK } from "../../shared/mask.ts";
import { readableTime } from "../../shared/time.ts";
import { Action } from "../parts/action.tsx";
import { Status } from "../parts/status.tsx";
import { type Board, useBoard } from "../state/board.ts";
import { AttemptDetail, Block } from "./detail.tsx";

function Tools({ delivery }: { delivery: EventCopy }) {
  const { client, gateway, go } = useBoard();
  const [curl, setCurl] = useState<{ title: string; text: string }>();

  async function resend(): Promise<void> {
    await client.deliveries.resend(delivery.id);
    // A slow handler leaves the time to open another delivery.
    if (new URLSearchParams(location.search).get("delivery") === delivery.id) go({ attempt: undefined });
  }

  async function copyAsCurl(): Promise<void> {
    const request = await client.deliveries.request(delivery.id);
    const text = curlCommand(request);
    // Browsers give the clipboard only to localhost and https.
    const isCopied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    const password = request.url.includes(MASK) ? `. Put the password or key in place of ${MASK}` : "";
    setCurl({
      title: `${isCopied ? "Copied" : "To copy"}: signed at ${new Date().toLocaleTimeString()}${gateway.tolerance ? `, and good for ${gateway.tolerance}` : ""}${password}`,
      text,
    });
  }

  return (
    <>
      <div class="buttons">
        <Action run={resend}>Resend</Action>
        <Action run={copyAsCurl}>Copy as curl</Action>
      </div>
      {curl && <Block {...curl} />}
    </>
  );
}

function Contents({ delivery }: { delivery: EventCopy }) {
  const { gateway, view, go } = useBoard();
  const shown = delivery.attempts.find(({ number }) => String(number) === view.attempt) ?? delivery.attempts.at(-1);
  return (
    <div class="drawer-body" tabIndex={-1}>
      <Tools delivery={delivery} />
      {shown ? (
        <ol class="attempts">
          {delivery.attempts.map((attempt) => (
            <li key={attempt.number}>
              <button
                type="button"
                aria-current={attempt === shown}
                onClick={() => go({ attempt: String(attempt.number) })}
              >
                <span>{rungOf(attempt, delivery)}</span>
                <span class="quiet">
                  {readableTime(attempt.at, gateway.time_zone).slice(5)}
                  {attempt.fault && `, fault: ${attempt.fault}`}
                </span>
                <Status of={attempt.acknowledged ? "delivered" : "exhausted"} words={shortAnswer(attempt)} />
              </button>
            </li>
          ))}
        </ol>
      ) : (
        <p class="quiet">No attempt has been made.</p>
      )}
      {shown ? <AttemptDetail attempt={shown} body={delivery.body} /> : <Block title="Body" text={delivery.body} />}
    </div>
  );
}

export const openDelivery = ({ event, view }: Board) => event?.deliveries.find(({ id }) => id === view.delivery);

export function AttemptDrawer({ children }: { children: ComponentChildren }) {
  const board = useBoard();
  const dialog = useRef<HTMLDialogElement>(null);
  const delivery = openDelivery(board);
  const isOpen = delivery !== undefined;
  useLayoutEffect(() => (isOpen ? dialog.current?.showModal() : dialog.current?.close()), [isOpen]);
  return (
    <dialog ref={dialog} aria-label="Delivery" onClose={() => board.go({ delivery: undefined, attempt: undefined })}>
      {delivery && (
        <>
          {children}
          <header>
            <div>
              <h2>
                {delivery.event_type} to {delivery.endpoint_name ?? "no endpoint"}
              </h2>
              <Status of={delivery.status} />{" "}
              <small>
                <code>{delivery.id}</code>
              </small>
            </div>
            <button type="button" onClick={() => dialog.current?.close()}>
              Close
            </button>
          </header>
          <Contents key={delivery.id} delivery={delivery} />
        </>
      )}
    </dialog>
  );
}
