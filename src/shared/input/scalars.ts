import { badInput } from "../errors.ts";
import { parseAmount } from "./amount.ts";

export function parseBoolean(text: string): boolean {
  if (/^(?:true|yes|on)$/i.test(text.trim())) return true;
  if (/^(?:false|no|off)$/i.test(text.trim())) return false;
  throw badInput(`"${text}" is neither true nor false`);
}

export function parseSpeed(text: string): number {
  // "3.600" is 3600 to some and 3.6 to others.
  if (!/^\d+(?:\.\d{1,2})?x?$/i.test(text.trim())) {
    throw badInput(`"${text}" is not a speed; write 0 (paused), 1 (real time) or 3600 (an hour a second)`);
  }
  return Number.parseFloat(text);
}

export type ValueKind = "text" | "amount" | "number" | "boolean" | "object";

/** Typed text for a payload path, read as the kind of value that belongs there. */
export function parsePayloadValue(path: string, text: string, kind: ValueKind | undefined): unknown {
  if (kind === "number" && !/^-?\d+(?:\.\d+)?$/.test(text.trim())) throw badInput(`"${text}" is not a number`);
  if (kind === "number") return Number(text);
  if (kind === "amount") return parseAmount(text);
  if (kind === "boolean") return parseBoolean(text);
  if (kind === "object") throw badInput(`${path} is an object; set one of its fields`);
  return text;
}
