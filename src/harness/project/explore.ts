import type * as z from "zod";
import { badInput } from "../../shared/errors.ts";
import { hasProbe, sellsOnlySubscriptions } from "../app/settings.ts";
import { searchChoices, type searchOptions } from "../explore/options.ts";
import type { ExploreResult } from "../explore/result.ts";
import { requireWritable } from "../explore/save.ts";
import { searchProject } from "../explore/whole.ts";
import { withContext } from "../run/with-context.ts";
import type { Project } from "./project.ts";

/** Starts the application, and searches for a schedule that breaks it. */
export function exploreProject(
  project: Project,
  given: z.output<typeof searchOptions>,
  command: string,
): Promise<ExploreResult> {
  if (given.runs !== undefined && given.for !== undefined)
    throw badInput("--runs and --for are two ways to say when the search ends. Give one of them.");
  const hasOrders = hasProbe(project.settings) && !sellsOnlySubscriptions(project.settings);
  if (!hasOrders && !project.settings.app.subscribe)
    throw badInput(
      "The search needs app.database, or app.probe, a hook that prints how many times an order was fulfilled. A status code can't show an order fulfilled twice, or never.",
    );
  const choices = searchChoices(project, given, command);
  requireWritable(choices.out);
  return withContext(project.settings, (context) => searchProject(context, choices, hasOrders));
}
