// Shows how a run of the harness is getting on.

import type { Ended, RunSettings } from "../../harness/app/settings.ts";
import { MARKS } from "../../harness/report/marks.ts";
import { excerpt } from "../../shared/text.ts";
import { withProgress } from "./progress.ts";

const isFinding = ({ verdict }: Ended) => ["fail", "warn", "error"].includes(verdict);

function lineOf(ended: Ended): string {
  const { verdict, name, detail, follows_from } = ended;
  const why = follows_from ? `  follows from ${follows_from}` : isFinding(ended) ? `  ${excerpt(detail)}` : "";
  return `${MARKS[verdict]} ${name}${why}`;
}

/** A terminal gets one line that changes, under each new finding. A log gets a line for each part and each check. */
export async function withSteps<T>(
  work: (listeners: Pick<RunSettings, "onProgress" | "onVerdict">) => Promise<T>,
  isLogged: boolean,
): Promise<T> {
  const { isTTY } = process.stderr;
  const [verdicts, findings] = [new Map<string, Ended["verdict"]>(), [] as string[]];
  const partOf = (doing: string) => doing.split(":")[0];
  let [current, hasShown] = ["", false];
  function onProgress(doing: string): void {
    if (isLogged && !isTTY && partOf(doing) !== partOf(current))
      console.error(partOf(doing) + (doing.endsWith(".") ? "" : "…"));
    current = doing;
  }
  function onVerdict(ended: Ended): void {
    if (verdicts.get(ended.name) === ended.verdict) return;
    verdicts.set(ended.name, ended.verdict);
    if (!isLogged || (isTTY && (!isFinding(ended) || ended.follows_from))) return;
    hasShown = true;
    if (isTTY) findings.push(lineOf(ended));
    else console.error(lineOf(ended));
  }
  const describe = async () => (verdicts.size > 0 ? `${verdicts.size} done. ${current}` : current);
  return withProgress(work({ onProgress, onVerdict }), describe, findings).finally(() => hasShown && console.error());
}
