import { accessSync, constants, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Document, isSeq, visit } from "yaml";
import type { Gateway } from "../../gateways/gateway.ts";
import { badInput, cannotRun, messageOf } from "../../shared/errors.ts";
import type { Investigation } from "./investigation.ts";
import { hasTiming } from "./moves.ts";
import { scenarioOf } from "./script.ts";

const MOST_REPEATS = 50;
/** The replay runs on a colder application than the search did, which moves every moment a little. */
const TIMED_REPEATS = 5;
const CHANCE_OF_A_MISS = 0.01;

/** How often a file has to be played for a pass to mean something. */
export function playsToShow(reproduced: number, repeats: number): number {
  if (reproduced === repeats) return 1;
  const needed = reproduced === 0 ? MOST_REPEATS : Math.log(CHANCE_OF_A_MISS) / Math.log(1 - reproduced / repeats);
  return Math.min(MOST_REPEATS, Math.ceil(needed));
}

function repeatFor({ best, reproduced, repeats, firstShownIn }: Investigation): number {
  // Each play of one that shows late is a long wait.
  if (best.script.lines.at(-1)?.step !== "reconcile") return reproduced > 0 ? 1 : TIMED_REPEATS;
  const least = hasTiming(best.script.moves) ? TIMED_REPEATS : 1;
  if (reproduced === repeats) return least;
  return Math.min(MOST_REPEATS, Math.max(least, 2 * firstShownIn, playsToShow(reproduced, repeats)));
}

/** What is inside a step goes on one line. */
function textOf(scenario: object): string {
  const document = new Document(scenario);
  visit(document, {
    Map(key, node, path) {
      node.flow = key === "value" || path.filter(isSeq).length > 1;
    },
  });
  return document.toString({ lineWidth: 0 });
}

const unwritable = (folder: string, cause: string) =>
  cannotRun("report_unwritable", `Can't write to ${folder}: ${cause}. Choose another folder with --out.`);

/** Before the search, so that a find is never lost for want of a place. The folder is made only when there is one. */
export function requireWritable(folder: string): void {
  let nearest = folder;
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory()) throw badInput(`--out: ${nearest} is a file, and a folder is needed.`);
  try {
    accessSync(nearest, constants.W_OK);
  } catch (error) {
    throw unwritable(folder, messageOf(error));
  }
}

export function saveFailure(folder: string, seed: number, investigation: Investigation, gateway: Gateway): string {
  const { script, summary, kind } = investigation.best;
  const { steps, ...settings } = scenarioOf(script, gateway);
  const repeat = repeatFor(investigation);
  return saveScenario(folder, `${kind}-seed-${seed}`, {
    name: summary,
    ...settings,
    ...(repeat > 1 && { repeat }),
    steps,
  });
}

/** Gives the path. A file that is there already and says something else is kept. */
export function saveScenario(folder: string, name: string, scenario: object): string {
  const text = textOf(scenario);
  try {
    mkdirSync(folder, { recursive: true });
    for (let count = 1; ; count++) {
      const path = join(folder, `${name}${count > 1 ? `-${count}` : ""}.yaml`);
      if (existsSync(path) && readFileSync(path, "utf8") !== text) continue;
      writeFileSync(path, text);
      return path;
    }
  } catch (error) {
    throw unwritable(folder, messageOf(error));
  }
}
