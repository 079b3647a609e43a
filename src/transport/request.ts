import type { Target } from "../shared/target.ts";
import { nextTurn } from "../shared/timers.ts";
import type { Answer } from "./answer.ts";
import { Connection, type OutgoingRequest, type TransportSettings } from "./connection.ts";
import { throwIfOurs } from "./failures.ts";

/** One request on a connection of its own, so no failure is ever a reused socket's. An abort cuts it. */
export async function requestOnce(
  target: Target,
  request: OutgoingRequest,
  settings: TransportSettings,
  signal?: AbortSignal,
): Promise<Answer> {
  signal?.throwIfAborted();
  const connection = new Connection(target, settings);
  const cut = () => connection.destroy();
  signal?.addEventListener("abort", cut);
  const answer = await new Promise<Answer>((resolve) =>
    connection.send(request, request.offersKeepAlive ?? false, resolve),
  );
  // A server that closes may say so only by its version of HTTP, which shows when undici drops the socket.
  if (request.offersKeepAlive) answer.keptOpen = await nextTurn().then(() => connection.isOpen);
  signal?.removeEventListener("abort", cut);
  cut();
  signal?.throwIfAborted();
  throwIfOurs(answer.error);
  return answer;
}
