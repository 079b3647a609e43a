import chalk from "chalk";
import type { AttemptNotice } from "../../control/responses.ts";
import type { ServerLog } from "../../server/settings.ts";
import type { TimeZone } from "../../shared/time.ts";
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

function attemptFields(notice: AttemptNotice): object {
  const { id, ...delivery } = notice.delivery;
  const { request_headers, response_body, response_truncated, request_body, signed_content, ...attempt } =
    notice.attempt;
  return { delivery_id: id, ...delivery, attempt };
}

export interface LogFlags {
  json?: boolean;
  logFormat?: string;
}

interface Log extends ServerLog {
  info(fields: object, message: string): void;
  attempt(notice: AttemptNotice, zone: TimeZone): void;
}

export const isJsonLog = ({ json, logFormat }: LogFlags) => (logFormat ? logFormat === "json" : Boolean(json));

function textLog(write: (text: string) => void): Log {
  return {
    info: (_, message) => write(`${message}\n`),
    warn: (message) => write(`${chalk.red("warn: ")}${message}\n`),
    error: (message) => write(`${chalk.red("error: ")}${message}\n`),
    attempt: (notice, zone) => write(`${attemptLine(notice, zone)}\n`),
  };
}

async function jsonLog(write: (text: string) => void): Promise<Log> {
  const { pino } = await import("pino");
  const log = pino({ base: undefined, formatters: { level: (level) => ({ level }) } }, { write });
  return {
    info: (fields, message) => log.info(fields, message),
    warn: (message) => log.warn(message),
    error: (message) => log.error(message),
    attempt: (notice) => log.info(attemptFields(notice), "attempt"),
  };
}

/** A server's log on standard output. */
export const createServerLog = async (flags: LogFlags): Promise<Log> =>
  (isJsonLog(flags) ? jsonLog : textLog)(bufferedStdout());
