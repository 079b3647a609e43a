import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { codeOf } from "../shared/errors.ts";

/** More than one, since a few may have come free after the moment in question. */
const SPARE = 16;

/** The error that opening a file gives, when this process is at its limit or close to it. */
export function descriptorShortage(): Error | undefined {
  const opened: number[] = [];
  try {
    while (opened.length < SPARE) opened.push(openSync(devNull, "r"));
    return undefined;
  } catch (error) {
    return ["EMFILE", "ENFILE"].includes(codeOf(error) ?? "") ? (error as Error) : undefined;
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}
