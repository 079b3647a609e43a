// What `audit`, `run`, `test` and `explore` do round their work: signals, progress, the JUnit file and the exit code.

import { mkdirSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { dirname } from "node:path";
import type { JunitSuite } from "../harness/report/suites.ts";
import { unfinishedSuite } from "../harness/report/suites.ts";
import { cannotRun, interruption, messageOf } from "../shared/errors.ts";
import { stopwatchMs } from "../shared/timers.ts";
import { EXIT } from "./exit-codes.ts";

export interface ReportFlags {
  json?: boolean;
  junit?: string;
  strict?: boolean;
}

interface Report {
  suites: JunitSuite[];
  ok: boolean;
  couldNotRun?: boolean;
}

const SIGNALS = [
  "SIGINT",
  "SIGTERM",
  "SIGHUP",
  ...(process.platform === "win32" ? (["SIGBREAK"] as const) : []),
] as const;
/** One Ctrl-C can arrive twice, from the terminal and from npm. */
const SAME_SIGNAL_MS = 1000;

async function writeJunit(path: string | undefined, suites: JunitSuite[]): Promise<void> {
  if (path === undefined) return;
  const { junitXml } = await import("../harness/report/junit.ts");
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, junitXml(suites));
  } catch (error) {
    throw cannotRun("report_unwritable", `--junit: can't write ${path}: ${messageOf(error)}`);
  }
}

/** The first signal aborts, and the work cleans up. A later one exits, which still kills and repairs. */
function abortOnSignal(): { signal: AbortSignal; exitCode?: number } {
  const controller = new AbortController();
  const state: ReturnType<typeof abortOnSignal> = { signal: controller.signal };
  let firstAt: number | undefined;
  for (const name of SIGNALS) {
    process.on(name, () => {
      state.exitCode = 128 + constants.signals[name];
      firstAt ??= stopwatchMs();
      if (stopwatchMs() - firstAt > SAME_SIGNAL_MS) process.exit(state.exitCode);
      controller.abort();
    });
  }
  return state;
}

/** The JUnit file is written first as unfinished, so that CI never reads an earlier run's pass. */
export async function reporting(flags: ReportFlags, work: (signal: AbortSignal) => Promise<Report>): Promise<void> {
  const stopping = abortOnSignal();
  const interrupted = unfinishedSuite(interruption().message);
  await writeJunit(flags.junit, [interrupted]);
  try {
    const { suites, ok, couldNotRun } = await work(stopping.signal);
    await writeJunit(flags.junit, stopping.signal.aborted ? [...suites, interrupted] : suites);
    process.exitCode = stopping.exitCode ?? (couldNotRun ? EXIT.couldNotRun : ok ? EXIT.fine : EXIT.checkFailed);
  } catch (error) {
    await writeJunit(flags.junit, [unfinishedSuite(messageOf(error))]);
    process.exitCode = stopping.exitCode;
    throw error;
  }
}
