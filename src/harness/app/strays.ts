// Processes that have left their group, as with `setsid`. They still have its variables, and Linux shows those.

import { readdirSync, readFileSync } from "node:fs";

export const MARK_VARIABLE = "HOOKLADDER_START";

function isStray(pid: string, group: number, mark: string): boolean {
  try {
    // After its name come its state, its parent and its group.
    const [, , itsGroup] = readFileSync(`/proc/${pid}/stat`, "latin1")
      .replace(/^.*\) /s, "")
      .split(" ");
    return Number(itsGroup) !== group && readFileSync(`/proc/${pid}/environ`).includes(`${MARK_VARIABLE}=${mark}`);
  } catch {
    // It has ended, or is another user's.
    return false;
  }
}

export const straysOf = (group: number, mark: string): number[] =>
  (process.platform === "linux" ? readdirSync("/proc") : [])
    .filter((name) => /^\d+$/.test(name) && isStray(name, group, mark))
    .map(Number);
