import { useEffect, useRef, useState } from "preact/hooks";
import type { EventCopy } from "../../control/responses.ts";
import { rungOf, shortAnswer } from "../../control/words.ts";
import { curlCommand } from "../../shared/curl.ts";
import { messageOf } from "../../shared/errors.ts";
import { MASK } from "../../shared/mask.ts";
import { readableTime } from "../../shared/time.ts";
import { Action } from "../parts/action.tsx";
import { Status } from "../parts/status.tsx";
import { useBoard } from "../state/board.ts";
import { AttemptDetail, Block } from "./detail.tsx";

function Tools({ delivery }: { delivery: EventCopy }) {
  const { client, gateway, go } = useBoard();
  const [curl, setCurl] = useState<{ title: string; text: string }>();
  // The page behind a modal is inert, so problems are shown in here.
  const [problem, setProblem] = useState<unknown>();

  async function resend(): Promise<void> {
    setProblem(undefined);
    await client.deliveries.resend(delivery.id);
    go({ attempt: undefined });
  }

  async function copyAsCurl(): Promise<void> {
    setProblem(undefined);
    const request = await client.deliveries.request(delivery.id);
    const text = curlCommand(request);
    // Browsers give the clipboard only to localhost and https.
    const isCopied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    const password = request.url.includes(`${MASK}@`) ? `. Put the password in place of ${MASK}` : "";
    setCurl({
      title: `${isCopied ? "Copied" : "To copy"}: signed now${gateway.tolerance ? `, and good for ${gateway.tolerance}` : ""}${password}`,
      text,
    });
  }

  return (
    <>
      <div class="buttons">
        <Action run={resend} onProblem={setProblem}>
          Resend
        </Action>
        <Action run={copyAsCurl} onProblem={setProblem}>
          Copy as curl
        </Action>
      </div>
      {problem !== undefined && (
        <p class="problem" role="alert">
          {messageOf(problem)}
        </p>
      )}
      {curl && <Block {...curl} />}
    </>
  );
}

function Contents({ delivery }: { delivery: EventCopy }) {
  const { view, go } = useBoard();
  const shown = delivery.attempts.find(({ number }) => String(number) === view.attempt) ?? delivery.attempts.at(-1);
  return (
    <div class="drawer-body">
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
                  {readableTime(attempt.at).slice(5)}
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

export function AttemptDrawer() {
  const { event, view, go } = useBoard();
  const dialog = useRef<HTMLDialogElement>(null);
  const delivery = event?.deliveries.find(({ id }) => id === view.delivery);
  const isOpen = delivery !== undefined;
  useEffect(() => (isOpen ? dialog.current?.showModal() : dialog.current?.close()), [isOpen]);
  return (
    <dialog ref={dialog} aria-label="Delivery" onClose={() => go({ delivery: undefined, attempt: undefined })}>
      {delivery && (
        <>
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
