import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { cannotRun } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { excerpt } from "../../shared/text.ts";
import { formatSpan } from "../../shared/time.ts";

const linesOf = (path: string) =>
  stripVTControlCharacters(readFileSync(path, "utf8"))
    .trim()
    .split(/\s*\n\s*/);

/** Runs a user's shell command and gives the last line that it printed. Values reach it only in the environment. */
export async function runCommand(role: string, command: string, env: Record<string, string>): Promise<string> {
  // Files, not pipes: a service that the command leaves running would hold a pipe open, or die when it closes.
  const folder = mkdtempSync(join(tmpdir(), "hookladder-"));
  const [out, err] = [join(folder, "out"), join(folder, "err")];
  try {
    const files = [openSync(out, "a"), openSync(err, "a")];
    const child = spawn(command, {
      shell: true,
      env: { ...process.env, ...env },
      stdio: ["ignore", ...files],
      timeout: LIMITS.commandMs,
    });
    for (const file of files) closeSync(file);
    const [code, signal] = await once(child, "exit");
    if (code === 0) return linesOf(out).at(-1) ?? "";
    const how = child.killed
      ? `didn't end within ${formatSpan(LIMITS.commandMs)}`
      : `ended with ${signal ?? `exit code ${code}`}`;
    const said = excerpt(linesOf(err).join(" ") || linesOf(out).join(" "), 600);
    const hint = code === 1 && said === "0" ? ' (grep -c exits 1 when it counts nothing: add "|| true")' : "";
    throw cannotRun("command_failed", `The ${role} command ${how}${said ? `: ${said}` : "."}${hint}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
