import { once } from "node:events";
import { connect } from "node:net";
import { cannotRun, invalidField } from "../../shared/errors.ts";
import { parseTarget, type Target } from "../../shared/target.ts";
import { formatSpan } from "../../shared/time.ts";
import { clearTimeout, pause, setTimeout, stopwatchMs } from "../../shared/timers.ts";
import { addressRefusal } from "../../transport/addresses.ts";
import { describeFailure } from "../../transport/failures.ts";
import { guardedLookup } from "../../transport/lookup.ts";

const RETRY_MS = 100;
const CONNECT_MS = 5000;

/** Connects and sends nothing, so the handler sees no request that the log lacks. */
async function whyNotListening(target: Target, holdMs: number): Promise<string | undefined> {
  const { port, protocol } = new URL(target.origin);
  const socket = connect({
    host: target.hostname,
    port: Number(port || (protocol === "https:" ? 443 : 80)),
    autoSelectFamily: true,
    lookup: guardedLookup(false),
  });
  const timer = setTimeout(
    () => socket.destroy(Object.assign(new Error("timed out"), { code: "ETIMEDOUT" })),
    CONNECT_MS,
  );
  try {
    await once(socket, "connect");
    socket.on("error", () => {}).resume();
    // Docker accepts on a published port, and then hangs up, until the application inside listens.
    await pause(holdMs);
    return socket.readable ? undefined : `${target.origin} accepts connections but closes them at once.`;
  } catch (error) {
    return describeFailure(error as Error, target).message;
  } finally {
    clearTimeout(timer);
    socket.destroy();
  }
}

export async function waitUntilListening(url: string, waitMs: number): Promise<void> {
  const target = parseTarget(url);
  const refusal = addressRefusal(target.hostname, false);
  if (refusal) throw invalidField("url", refusal.cause, refusal.code);
  const giveUpAt = stopwatchMs() + waitMs;
  for (;;) {
    const cause = await whyNotListening(target, waitMs > 0 ? RETRY_MS : 0);
    if (!cause) return;
    if (stopwatchMs() >= giveUpAt) {
      const hint = waitMs > 0 ? `Waited ${formatSpan(waitMs)}.` : "If it is still starting, add --wait 60s.";
      throw cannotRun("handler_unreachable", `${cause} ${hint}`);
    }
    await pause(RETRY_MS);
  }
}
