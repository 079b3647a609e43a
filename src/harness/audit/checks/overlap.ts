// Whether the server works on several requests at once. One that doesn't can't show a race.
import { stopwatchMs } from "../../../shared/timers.ts";
import type { CheckRun } from "../check-run.ts";

/** A slow request is easily overtaken, if that can be done at all. */
const TRIES = { quick: 30, slow: 6 };
/** One could be a hiccup of this machine's. */
const ENOUGH_OVERTAKINGS = 3;
/**
 * By how much of a request's time the second has to beat the first. Less is two answers that were read together, and
 * more is a second request that was simply served first.
 */
const LEAD = { least: 0.2, most: 0.9 };

/** Sends a real event, and just after it one that costs nothing. If that is answered in between, requests overlap. */
export async function takesRequestsInTurn({ session }: CheckRun): Promise<boolean> {
  const { context, gateway } = session;
  const cheap = (await session.order(false)).invent("succeeded");

  let quickestMs = Infinity;
  let overtakings = 0;
  for (let tries = 0; tries < (context.pace.isSlow ? TRIES.slow : TRIES.quick); tries++) {
    const event = await (await session.order()).settle();
    const working = session
      .send(event, { offersKeepAlive: true })
      .then(({ answer }) => ({ answer, at: stopwatchMs() }));
    const overtake = async () => {
      await context.waiting.sleep(Math.max(1, quickestMs / 4));
      await session.send(cheap, { secrets: [gateway.signer.newSecret()] });
      return stopwatchMs();
    };
    const [{ answer, at }, cheapAt] = await Promise.all([working, tries === 0 ? Infinity : overtake()]);
    quickestMs = Math.min(quickestMs, answer.durationMs);
    const lead = (at - cheapAt) / quickestMs;
    if (lead > LEAD.least && lead < LEAD.most) overtakings++;
    // Only an event loop or a pool of threads keeps its connections. What that does in one go can't race.
    if (overtakings === ENOUGH_OVERTAKINGS || answer.keptOpen) return false;
  }
  return true;
}
