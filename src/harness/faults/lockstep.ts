// Holds each round trip until the other requests have reached theirs, so that all of them read before any writes.

import { clearTimeout, setTimeout } from "../../shared/timers.ts";
import type { DatabaseRelay, RoundTrip } from "../database/relay.ts";

/** How long a round waits for one more request. One that waits for a lock or for its pool never comes. */
const PATIENCE_MS = { first: 60, later: 15 };
/** A race is decided early, and requests that wait for one another's locks would make each round a whole wait. */
const MOST_WAITS = 6;

/** `widest` is the most round trips that were held at once. */
export async function inLockstep<T>(
  relay: DatabaseRelay | undefined,
  requests: number,
  work: () => Promise<T>,
): Promise<{ result: T; widest: number }> {
  if (!relay) return { result: await work(), widest: 0 };
  const held: RoundTrip[] = [];
  let [expected, widest, waits] = [requests, 0, 0];
  let timer: NodeJS.Timeout | undefined;

  function release(): void {
    clearTimeout(timer);
    // A worker's poll may come alone, and the requests are still to be waited for.
    if (held.length > 1) expected = held.length;
    widest = Math.max(widest, held.length);
    for (const trip of held.splice(0)) trip.pass();
  }

  relay.steer = (trip) => {
    clearTimeout(timer);
    if (held.push(trip) >= expected || waits >= MOST_WAITS) return release();
    timer = setTimeout(
      () => {
        waits++;
        release();
      },
      widest > 1 ? PATIENCE_MS.later : PATIENCE_MS.first,
    );
  };
  const result = await work().finally(() => {
    relay.steer = undefined;
    release();
  });
  return { result, widest };
}
