// What `audit`, `run`, `test` and `explore` do round their work: signals, progress, the report files and the exit code.

import { mkdirSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { dirname } from "node:path";
import { setFlagsFromString } from "node:v8";
import { type ReportPage, unfinishedPage } from "../control/report.ts";
import { Journal } from "../harness/app/journal.ts";
import { type JunitSuite, unfinishedSuite } from "../harness/report/suites.ts";
import { cannotRun, interruption, messageOf } from "../shared/errors.ts";
import { stopwatchMs } from "../shared/timers.ts";
import { EXIT } from "./exit-codes.ts";

// V8 would optimise undici's WebAssembly parser in the background, and Node waits for that before it exits.
setFlagsFromString("--no-wasm-dynamic-tiering");
setFlagsFromString("--no-wasm-tier-up");

export interface ReportFlags {
  json?: boolean;
  junit?: string;
  html?: string;
  strict?: boolean;
}

export interface Reporting {
  signal: AbortSignal;
  journal: Journal | undefined;
}

interface Report {
  suites: JunitSuite[];
  page?(): ReportPage;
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

function writeReport(flag: string, path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } catch (error) {
    throw cannotRun("report_unwritable", `${flag}: can't write ${path}: ${messageOf(error)}`);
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

/** The files are written first as unfinished, so that CI never reads an earlier run's pass. */
export async function reporting(flags: ReportFlags, work: (run: Reporting) => Promise<Report>): Promise<void> {
  const { junit, html } = flags;
  const stopping = abortOnSignal();
  const journal = html === undefined ? undefined : new Journal();
  journal?.masker.hideSecretsIn(process.env);
  async function write(suites: JunitSuite[], page: (() => ReportPage) | undefined): Promise<void> {
    if (junit !== undefined)
      writeReport("--junit", junit, (await import("../harness/report/junit.ts")).junitXml(suites));
    if (html === undefined || !journal || !page) return;
    const { renderReport } = await import("../dashboard/report/document.tsx");
    writeReport("--html", html, renderReport(journal.masked(page()), journal.kept));
  }
  const writeUnfinished = (why: string) => write([unfinishedSuite(why)], () => unfinishedPage(why));

  await writeUnfinished(interruption().message);
  try {
    const { suites, page, ok, couldNotRun } = await work({ signal: stopping.signal, journal });
    await write(stopping.signal.aborted ? [...suites, unfinishedSuite(interruption().message)] : suites, page);
    process.exitCode = stopping.exitCode ?? (couldNotRun ? EXIT.couldNotRun : ok ? EXIT.fine : EXIT.checkFailed);
  } catch (error) {
    await writeUnfinished(messageOf(error));
    process.exitCode = stopping.exitCode;
    throw error;
  }
}
