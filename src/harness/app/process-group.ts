// A shell command with all that it starts: a process group, which is signalled as one.

import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import { cannotRun } from "../../shared/errors.ts";
import { clearTimeout, nextTurn, setTimeout } from "../../shared/timers.ts";

import { MARK_VARIABLE, straysOf } from "./strays.ts";

export interface Command {
  command: string;
  folder: string | undefined;
  env: Record<string, string>;
  /** Whether what leaves the group is ended with it all the same. */
  endsStrays?: boolean;
  onOutput(chunk: Buffer, stream: "stdout" | "stderr"): void;
}

export interface Group {
  /** How the shell ended, in words, with its exit code. What it left in the background may still run. */
  exited: Promise<{ how: string; code: number | null }>;
  /** Resolves when nothing holds its output open any more, or with false after `withinMs`. */
  closed(withinMs: number): Promise<boolean>;
  hasMembers(): boolean;
  /** Asks it to stop. */
  terminate(): void;
  kill(): void;
  /** Not on Windows. */
  freeze(isFrozen: boolean): void;
  /** Lets what is left of it outlive Hookladder. */
  release(): void;
}

const IS_WINDOWS = process.platform === "win32";
/** Holds a command back until its guard is in place, so that no moment is left in which it could be orphaned. */
const WAIT_FOR_GUARD = "read _ || exit; exec </dev/null; ";

function send(signal: NodeJS.Signals, target: number): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has ended already.
  }
}

function signalGroup(pid: number, signal: NodeJS.Signals, mark?: string): void {
  if (IS_WINDOWS) return void spawnSync("taskkill", ["/pid", String(pid), "/T", "/F"]);
  send(signal, -pid);
  // Its own group too, for a child that it is making just now.
  for (const stray of mark ? straysOf(pid, mark) : []) for (const target of [-stray, stray]) send(signal, target);
}

/** It keeps the last line that it is given, and kills those groups when its input ends. */
const GUARD = 'while read line; do groups=$line; done; [ -z "$groups" ] || kill -KILL $groups';
const guarded = new Set<number>();
let guard: ChildProcess | undefined;

function startGuard(): ChildProcess {
  const child = spawn("sh", ["-c", GUARD], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
  (child.on("error", () => {}).stdin as Socket).on("error", () => {}).unref();
  child.unref();
  return child;
}

/** No handler runs when Hookladder itself is killed, but its end of a pipe closes, and a shell can wait for that. */
function guardAgainstOurDeath(pid: number): () => void {
  if (IS_WINDOWS) return () => {};
  guard = guard?.stdin?.writable ? guard : startGuard();
  const tell = () => void guard?.stdin?.write(`${[...guarded].map((each) => -each).join(" ")}\n`);
  guarded.add(pid);
  tell();
  return () => void (guarded.delete(pid) && tell());
}

/** A service that wrote to a closed pipe would die of it, so the pipe gets a reader that outlives us. */
function handOver(output: Readable): void {
  if (!IS_WINDOWS && !output.destroyed)
    spawn("cat", { detached: true, stdio: [output, "ignore", "ignore"] })
      .on("error", () => {})
      .unref();
  output.destroy();
}

export async function startGroup({ command, folder, env, endsStrays, onOutput }: Command): Promise<Group> {
  const mark = endsStrays ? randomUUID() : undefined;
  const [{ execa }, { onExit }] = await Promise.all([import("execa"), import("signal-exit")]);
  const child = execa(IS_WINDOWS ? command : WAIT_FOR_GUARD + command, {
    shell: true,
    cwd: folder,
    env: mark ? { ...env, [MARK_VARIABLE]: mark } : env,
    detached: !IS_WINDOWS,
    stdin: "pipe",
    buffer: false,
    reject: false,
    cleanup: false,
  });
  const { pid, stdout, stderr } = child;
  if (pid === undefined)
    throw cannotRun("command_failed", `A shell can't be started: ${(await child).originalMessage}`);
  stdout.on("data", (chunk) => onOutput(chunk, "stdout"));
  stderr.on("data", (chunk) => onOutput(chunk, "stderr"));

  const guards = [onExit(() => signalGroup(pid, "SIGKILL", mark)), guardAgainstOurDeath(pid)];
  child.stdin.end(IS_WINDOWS ? "" : "\n");
  let isOurs = true;
  const disown = () => {
    isOurs = false;
    for (const dismiss of guards.splice(0)) dismiss();
  };
  const whenClosed = new Promise<true>((resolve) => child.once("close", () => resolve(true)));
  return {
    exited: new Promise((resolve) =>
      child.once("exit", (code, signal) => resolve({ code, how: signal ?? `exit code ${code}` })),
    ),
    async closed(withinMs) {
      let timer: NodeJS.Timeout | undefined;
      const late = new Promise<void>((resolve) => {
        timer = setTimeout(resolve, withinMs);
      });
      // One more turn, in which output that is already waiting is read.
      return Promise.race([whenClosed, late.then(nextTurn).then(() => false)]).finally(() => clearTimeout(timer));
    },
    terminate: () => void (isOurs && signalGroup(pid, "SIGTERM", mark)),
    freeze: (isFrozen) => void (isOurs && signalGroup(pid, isFrozen ? "SIGSTOP" : "SIGCONT")),
    kill() {
      if (isOurs) signalGroup(pid, "SIGKILL", mark);
      disown();
    },
    release() {
      disown();
      for (const output of [stdout, stderr]) handOver(output);
    },
    hasMembers() {
      try {
        return !IS_WINDOWS && process.kill(-pid, 0);
      } catch {
        return false;
      }
    },
  };
}
