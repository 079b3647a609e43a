import type { Context } from "../context.ts";

/** Deliveries per commit, so that other calls are served in between. */
const PRUNE_SLICE = 2000;

/** Deletes finished deliveries by age, and gives their count. Payments stay, since an application reconciles with them. */
export async function pruneLog({ store, clock, commits }: Context, olderThanMs: number): Promise<number> {
  const end = store.log.firstIdSince(clock.now() - olderThanMs + 1, store.queue.lastId());
  let count = 0;
  for (let from = store.prune.firstIdFrom(0); from < end; from = store.prune.firstIdFrom(from + PRUNE_SLICE)) {
    count += await commits.submit(() => store.prune.finishedBetween(from, Math.min(from + PRUNE_SLICE, end)));
  }
  return count;
}
