import type { TestContext } from "../run/context.ts";
import type { ExploreResult } from "./result.ts";
import { type SearchChoices, search } from "./search.ts";
import { searchSubscribers } from "./subscribers/search.ts";

/** Searches orders, subscribers or both. Two searches share the time, and each makes all the runs. */
export async function searchProject(
  context: TestContext,
  choices: SearchChoices,
  hasOrders: boolean,
): Promise<ExploreResult> {
  if (!context.settings.app.subscribe) return search(context, choices);
  if (!hasOrders) return searchSubscribers(context, choices);
  const shared = { ...choices, forMs: choices.forMs && choices.forMs / 2 };
  const ofOrders = await search(context, shared);
  const hasEnded = ofOrders.interrupted || ofOrders.error || (choices.bail && ofOrders.failures.length > 0);
  return hasEnded ? ofOrders : searchSubscribers(context, shared, ofOrders);
}
