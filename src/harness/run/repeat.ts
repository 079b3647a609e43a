import { relative } from "node:path";
import { join, quote } from "shlex";
import { parseTarget } from "../../shared/target.ts";

/** A command line from the flags that are text or switched on. */
export function commandLine(words: string[], flags: Record<string, unknown>): string {
  const given = Object.entries(flags).flatMap(([key, value]) => {
    const flag = `--${key.replace(/_|(?=[A-Z])/g, "-").toLowerCase()}`;
    if (key === "gatewayOption" && Array.isArray(value)) return value.flatMap((each) => [flag, String(each)]);
    return value === true
      ? [flag]
      : typeof value === "string" || typeof value === "number"
        ? [flag, String(value)]
        : [];
  });
  return join(["hookladder", ...words, ...given]);
}

/** Flags that choose checks or reports, or hold a secret, stay out of it. */
const NOT_REPEATED = ["url", "secret", "token", "json", "junit", "html", "strict", "verbose", "ca_file", "appLog"];

export const repeatedFlags = (flags: object) =>
  Object.fromEntries(Object.entries(flags).filter(([key]) => !NOT_REPEATED.includes(key)));

/** The command that runs an audit again. The secret comes from the environment. */
export const repeatCommand = (url: string, flags: object): string =>
  `${commandLine(["audit", parseTarget(url).shown], repeatedFlags(flags))} --secret "$HOOKLADDER_SECRET"`;

/** The command that plays a scenario's file. */
export const replayCommand = (command: string, file: string) =>
  `${command} ${quote(relative("", file).startsWith("..") ? file : relative("", file))}`;
