import type { Capture } from "../../harness/capture/capture.ts";
import { readCapture } from "../../harness/capture/read.ts";
import { badInput } from "../../shared/errors.ts";
import { parseCount } from "../../shared/input/amount.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { readFlag } from "./read.ts";

export interface CaptureFlags {
  gateway?: string;
  request?: string;
  json?: boolean;
}

/** Without a file it is standard input, unless that is a terminal which nobody is about to paste into. */
export function inputPath(path: string | undefined, what: string): string {
  if (path === undefined && process.stdin.isTTY) throw badInput(`Name the file with ${what}, or give - and paste it.`);
  return path ?? "-";
}

export const captureAt = (path: string | undefined, { request }: CaptureFlags): Promise<Capture> =>
  readCapture(inputPath(path, "the captured request"), readFlag("--request", request, parseCount));

/** The schemas load only when there is a flag to check, which keeps the usual start quick. */
async function checkedLater(flag: string, kind: "clockStart" | "endpointUrl", text: string) {
  const [field, { check }] = await Promise.all([
    import("../../shared/input/fields.ts"),
    import("../../shared/input/validate.ts"),
  ]);
  const result = check(field[kind], text);
  if ("problems" in result) throw badInput(`${flag}: ${result.problems[0]?.cause}`);
  return result.value;
}

/** A time with its offset, Unix seconds, or `now`. */
export async function timeFlag(text: string | undefined): Promise<number | undefined> {
  if (text === undefined) return undefined;
  if (text === "now") return Date.now();
  if (/^\d{12,}$/.test(text)) throw badInput("--at: a number is Unix seconds, and this looks like milliseconds.");
  return /^\d{9,11}$/.test(text) ? Number(text) * SECOND_MS : Number(await checkedLater("--at", "clockStart", text));
}

export const urlFlag = async (flag: string, text: string) => String(await checkedLater(flag, "endpointUrl", text));
