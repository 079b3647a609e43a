// Kills the application between two commits to its SQLite file. They may be microseconds apart, which no timer can hit.

import { nextTurn, pause } from "../../../shared/timers.ts";
import type { CheckRun } from "../check-run.ts";
import { type Delivery, deliver, type Kill } from "./moments.ts";

const MOST_TRIES = 60;
const SLOW_TRIES = 5;
/** For the signal to arrive. */
const FREEZING_MS = 2;

type Counter = () => number | undefined;

/** Delivers one payment, and watches until it is answered or has made `most` commits. */
async function watchDelivery(check: CheckRun, count: Counter, most: number) {
  const order = await check.session.order();
  const before = count() ?? 0;
  const made = () => (count() ?? before) - before;
  let [commits, isAnswered] = [0, false];
  const sending = deliver(check, order).finally(() => {
    isAnswered = true;
  });
  // Its failure is for whoever awaits it.
  sending.catch(() => {});
  while (commits < most && !isAnswered) {
    await nextTurn();
    commits = Math.max(commits, made());
  }
  return { sending, commits, made };
}

/** It is frozen first. If it has got further by then, it is let go on, and no start is wasted. */
async function killAfter(check: CheckRun, count: Counter, nth: number): Promise<Delivery | undefined> {
  const { app, faults } = check.context;
  const { sending, made } = await watchDelivery(check, count, nth);
  app?.freeze(true);
  await pause(FREEZING_MS);
  const isThere = made() === nth;
  if (isThere) await faults.kill.apply();
  else app?.freeze(false);
  const delivery = await sending;
  return isThere ? delivery : undefined;
}

/** `pick` chooses one of the gaps between a delivery's commits, from 1. Where there is no such gap, `otherwise` is used. */
export const betweenCommits =
  (pick: (gaps: number) => number, otherwise: Kill): Kill =>
  async (check, earlier) => {
    const { environment, effects, pace } = check.context;
    const count = process.platform === "win32" ? undefined : (await environment.database?.driver())?.commits;
    if (!count) return otherwise(check, earlier);
    await effects?.unfulfilledAfter(earlier);
    const { sending, commits } = await watchDelivery(check, count, Infinity);
    await sending;
    const nth = pick(commits - 1);
    if (nth < 1 || nth >= commits) return otherwise(check, []);
    for (let tries = 0; tries < (pace.isSlow ? SLOW_TRIES : MOST_TRIES); tries++) {
      const delivery = await killAfter(check, count, nth);
      if (delivery) return [delivery];
    }
    check.note = `It commits ${commits} times for a payment, and no kill landed after commit ${nth}.`;
    return otherwise(check, []);
  };
