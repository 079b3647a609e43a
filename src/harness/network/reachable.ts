import { randomInt } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { cannotRun, invalidField, messageOf } from "../../shared/errors.ts";
import { parseTarget, type Target } from "../../shared/target.ts";
import { formatSpan } from "../../shared/time.ts";
import { clearTimeout, pause, setTimeout } from "../../shared/timers.ts";
import { addressRefusal } from "../../transport/addresses.ts";
import { describeFailure, throwIfOurs } from "../../transport/failures.ts";
import { bothFamilies } from "../../transport/families.ts";
import { guardedLookup } from "../../transport/lookup.ts";
import { Waiting } from "../waiting.ts";

export const HOLD_MS = 100;
const CONNECT_MS = 5000;

/** Connects and sends nothing, so the handler sees no request that the log lacks. */
export async function whyNotListening(target: Target, holdMs = 0): Promise<string | undefined> {
  const { port, protocol } = new URL(target.origin);
  const socket = connect({
    host: target.hostname,
    port: Number(port || (protocol === "https:" ? 443 : 80)),
    ...bothFamilies(target.hostname),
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
    if (holdMs > 0) await pause(holdMs);
    return socket.readable ? undefined : `${target.origin} accepts connections but closes them at once.`;
  } catch (error) {
    const failure = describeFailure(error as Error, target);
    throwIfOurs(failure);
    return failure.message;
  } finally {
    clearTimeout(timer);
    socket.destroy();
  }
}

export async function waitUntilListening(
  url: string,
  waitMs: number,
  waiting = new Waiting(),
  flag = "--wait",
): Promise<void> {
  const target = parseTarget(url);
  const refusal = addressRefusal(target.hostname, false);
  if (refusal) throw invalidField("url", refusal.cause, refusal.code);
  let cause: string | undefined;
  const listens = async () => {
    cause = await whyNotListening(target, waitMs > 0 ? HOLD_MS : 0);
    return cause === undefined;
  };
  if (await waiting.until(listens, waitMs, HOLD_MS)) return;
  const hint = waitMs > 0 ? `Waited ${formatSpan(waitMs)}.` : `If it is still starting, give it time with ${flag} 60s.`;
  throw cannotRun("handler_unreachable", `${cause} ${hint}`);
}

/** Below the ports that a system hands out by itself, one of which could be taken while the application is down. */
const OWN_PORTS = { least: 15_000, most: 32_000, tries: 50 };

export async function freePort(): Promise<number> {
  for (let tries = 1; ; tries++) {
    const port = randomInt(OWN_PORTS.least, OWN_PORTS.most);
    const holder = createServer().listen(port, "127.0.0.1");
    const failure = await once(holder, "listening").then(() => undefined, messageOf);
    if (failure === undefined) return once(holder.close(), "close").then(() => port);
    if (tries === OWN_PORTS.tries) throw cannotRun("port_in_use", `No free port was found: ${failure}`);
  }
}
