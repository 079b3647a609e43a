import { cannotRun } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { excerpt } from "../../shared/text.ts";
import { formatSpan } from "../../shared/time.ts";
import { clearTimeout, setTimeout } from "../../shared/timers.ts";
import { type Group, startGroup } from "./process-group.ts";
import { Tail } from "./tail.ts";

/** How a hook ended. `output` is what it printed or answered, and `failure` says in words why that doesn't count. */
export interface HookResult {
  output: string;
  failure?: string;
}

export interface ShellOptions {
  folder?: string;
  env: Record<string, string>;
  limitMs?: number;
  signal?: AbortSignal;
  /** Takes over what the command leaves running. Without it, that outlives Hookladder. */
  adopt?(group: Group): void;
}

/** Time for the last output of a command whose pipes stay open, because it has left a service running. */
const LAST_OUTPUT_MS = 50;

/** Runs a user's shell command as it was written. Values reach it only in the environment. */
export async function runShell(role: string, command: string, options: ShellOptions): Promise<HookResult> {
  const { folder, env, limitMs = LIMITS.commandMs, signal, adopt } = options;
  const tails = { stdout: new Tail(), stderr: new Tail() };
  signal?.throwIfAborted();
  const group = await startGroup({ command, folder, env, onOutput: (chunk, stream) => tails[stream].add(chunk) });
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    group.kill();
  }, limitMs);
  if (signal?.aborted) group.kill();
  signal?.addEventListener("abort", group.kill);
  const { code, how } = await group.exited;
  clearTimeout(timer);
  signal?.removeEventListener("abort", group.kill);
  await group.closed(LAST_OUTPUT_MS);
  if (adopt && group.hasMembers()) adopt(group);
  else group.release();

  signal?.throwIfAborted();
  // The cause is most often last.
  const said = excerpt(
    (tails.stderr.text ? tails.stderr : tails.stdout)
      .lines(8)
      .map((line) => excerpt(line, 300))
      .join(" "),
    Infinity,
  ).replace(/^.+(?=.{600}$)/, "…");
  const ending = said ? `: ${said}` : ".";
  if (isLate)
    throw cannotRun(
      "command_failed",
      `The ${role} command didn't end within ${formatSpan(limitMs)}, and was killed${ending}`,
    );
  const hint = code === 1 && said === "0" ? ' (grep -c exits 1 when it counts nothing: add "|| true")' : "";
  return {
    output: tails.stdout.text,
    failure: code === 0 ? undefined : `The ${role} command ended with ${how}${ending}${hint}`,
  };
}

export function outputOf({ output, failure }: HookResult): string {
  if (failure) throw cannotRun("command_failed", failure);
  return output;
}
