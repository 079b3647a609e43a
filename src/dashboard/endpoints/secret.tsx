import { useEffect, useState } from "preact/hooks";
import type { Endpoint } from "../../control/responses.ts";
import { Action } from "../parts/action.tsx";
import { graceLeftOf } from "../parts/times.ts";
import { useBoard } from "../state/board.ts";

function Rotation({ endpoint }: { endpoint: Endpoint }) {
  const { client, gateway, now } = useBoard();
  const [isAsking, setIsAsking] = useState(false);
  const warning = !gateway.rotation_grace
    ? `${gateway.title} signs with one secret at a time, so the present one stops at once.`
    : graceLeftOf(endpoint, now) > 0 &&
      "The secret from before the last rotation stops at once. Your handler may still be using it.";
  const rotate = async () => {
    await client.endpoints.rotate(endpoint.id);
    setIsAsking(false);
  };
  return (
    <>
      <Action run={() => (warning ? setIsAsking(!isAsking) : rotate())}>Rotate</Action>
      {warning && isAsking && (
        <p class="condition warning" role="alert">
          {warning} <Action run={rotate}>Rotate anyway</Action>
        </p>
      )}
    </>
  );
}

export function Secret({ endpoint }: { endpoint: Endpoint }) {
  const { client } = useBoard();
  const [shown, setShown] = useState<{ secret?: string }>();
  // Each snapshot has a new `endpoint`, so this follows a rotation from anywhere.
  useEffect(() => {
    client.endpoints.secret(endpoint.id).then(setShown, () => setShown({}));
  }, [client, endpoint]);
  const copy = async () => {
    await navigator.clipboard.writeText((await client.endpoints.secret(endpoint.id)).secret);
    return "Copied the secret.";
  };
  return (
    <>
      {shown?.secret ? (
        <code class="secret">{shown.secret}</code>
      ) : (
        <small>{shown ? "The secret can't be read just now." : "Reading the secret…"}</small>
      )}
      <div class="buttons">
        <Action run={copy} disabled={!navigator.clipboard}>
          Copy
        </Action>
        <Rotation endpoint={endpoint} />
      </div>
    </>
  );
}
