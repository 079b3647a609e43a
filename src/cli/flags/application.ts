import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { loadGateway } from "../../gateways/list.ts";
import type { ApplicationAccess } from "../../harness/app/access.ts";
import { DEFAULT_QUIET_MS } from "../../harness/app/probe.ts";
import type { JunitSuite } from "../../harness/report/suites.ts";
import { badInput, cannotRun, messageOf } from "../../shared/errors.ts";
import { parseDuration } from "../../shared/input/duration.ts";
import { readFlag } from "./read.ts";
import { type ServerFlags, settingsOf } from "./server.ts";

export interface ApplicationFlags extends ServerFlags {
  newOrder?: string;
  probe?: string;
  settle?: string;
  wait?: string;
  strict?: boolean;
  junit?: string;
}

export function commandOf(flag: string, command: string | undefined): string | undefined {
  if (command?.trim() === "") throw badInput(`${flag} is empty. If it comes from a variable, that one isn't set.`);
  return command;
}

export async function accessOf(flags: ApplicationFlags): Promise<ApplicationAccess> {
  // These simulators are always fresh, paused and in memory, whatever the config file holds for `serve`.
  const { endpoints, db, speed, start_time, gateway, ...simulator } = await settingsOf(flags);
  return {
    simulator: { ...simulator, gateway: gateway ?? (await loadGateway()) },
    newOrder: commandOf("--new-order", flags.newOrder),
    probe: commandOf("--probe", flags.probe),
    quietMs: readFlag("--settle", flags.settle, parseDuration) ?? DEFAULT_QUIET_MS,
    waitMs: readFlag("--wait", flags.wait, parseDuration) ?? 0,
    strict: flags.strict ?? false,
  };
}

async function writeJunit(path: string, suites: JunitSuite[]): Promise<void> {
  const { junitXml } = await import("../../harness/report/junit.ts");
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, junitXml(suites));
  } catch (error) {
    throw cannotRun("report_unwritable", `--junit: can't write ${path}: ${messageOf(error)}`);
  }
}

/** Writes the JUnit file also when `work` can't run, so that CI never reads an earlier run's pass. */
export async function withJunit(path: string | undefined, work: () => Promise<JunitSuite[]>): Promise<void> {
  if (path === undefined) return void (await work());
  const unfinished = (message: string) =>
    writeJunit(path, [{ name: "hookladder", cases: [{ name: "runs to its end", verdict: "error", message }] }]);
  await unfinished("The run was interrupted.");
  const suites = await work().catch(async (error) => {
    await unfinished(messageOf(error));
    throw error;
  });
  await writeJunit(path, suites);
}
