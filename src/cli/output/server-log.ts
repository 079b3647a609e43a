import chalk from "chalk";
import { pino } from "pino";
import type { AttemptNotice } from "../../control/responses.ts";
import { attemptLine } from "./print.ts";

/** Collects the lines of one event-loop turn into one write, or a burst would wait on the terminal. */
function bufferedStdout(): (text: string) => void {
  let pending = "";
  return (text) => {
    if (pending === "") {
      queueMicrotask(() => {
        process.stdout.write(pending);
        pending = "";
      });
    }
    pending += text;
  };
}

function readable(line: string): string {
  const { level, msg } = JSON.parse(line);
  return `${level === "info" ? "" : chalk.red(`${level}: `)}${msg}\n`;
}

function attemptFields(notice: AttemptNotice): object {
  const { id, ...delivery } = notice.delivery;
  const { request_headers, response_body, response_truncated, ...attempt } = notice.attempt;
  return { delivery_id: id, ...delivery, attempt };
}

/** A pino log on standard output: JSON lines, or just each one's message. */
export function createServerLog(json: boolean) {
  const write = bufferedStdout();
  const log = pino(
    { base: undefined, formatters: { level: (level) => ({ level }) } },
    { write: (line) => write(json ? line : readable(line)) },
  );
  return {
    info: (fields: object, message: string) => log.info(fields, message),
    warn: (message: string) => log.warn(message),
    error: (message: string) => log.error(message),
    attempt(notice: AttemptNotice): void {
      if (json) log.info(attemptFields(notice), "attempt");
      else write(`${attemptLine(notice)}\n`);
    },
  };
}
