import { randomInt } from "node:crypto";
import { join, resolve } from "node:path";
import * as z from "zod";
import { parseCount } from "../../shared/input/amount.ts";
import * as field from "../../shared/input/fields.ts";
import { LIMITS } from "../../shared/limits.ts";
import { MINUTE_MS, SECOND_MS } from "../../shared/time.ts";
import type { RunSettings } from "../app/settings.ts";
import { DEFAULT_EFFECT_MS } from "../observe/patience.ts";
import { featuresNamed } from "./features.ts";
import type { SearchChoices } from "./search.ts";

const DEFAULT_SEARCH_MS = MINUTE_MS;
const DEFAULT_SHRINK_MS = 20 * SECOND_MS;
/** Short enough to read out and type. */
const RANDOM_SEEDS = 1_000_000;

const wholeWithin = (least: number, most: number) => {
  const error = `must be a whole number from ${least} to ${most}`;
  return field
    .orText(
      parseCount,
      z.number({ error }).refine((value) => Number.isInteger(value) && value >= least && value <= most, error),
    )
    .optional();
};

export const searchOptions = z.strictObject({
  seed: wholeWithin(0, LIMITS.seed),
  runs: wholeWithin(1, LIMITS.searchRuns),
  for: field.positiveDuration.optional(),
  shrink_for: field.duration.optional(),
  out: z.string().min(1).optional(),
  bail: z.boolean().default(false),
  skip: z.array(z.string()).default([]),
});

export function searchChoices(
  { settings }: { settings: RunSettings & { projectFolder: string } },
  given: z.output<typeof searchOptions>,
  command: string,
): SearchChoices {
  const { seed = randomInt(RANDOM_SEEDS), runs, shrink_for: shrinkMs = DEFAULT_SHRINK_MS } = given;
  const out = resolve(given.out ?? join(settings.projectFolder, ".hookladder", "found"));
  const forMs = given.for ?? (runs === undefined ? DEFAULT_SEARCH_MS : undefined);
  return {
    seed,
    runs,
    forMs,
    shrinkMs,
    lingerMs: settings.app.effect_timeout ?? DEFAULT_EFFECT_MS,
    out,
    command,
    bail: given.bail,
    skip: featuresNamed(given.skip),
  };
}
