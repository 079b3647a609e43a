import { badInput, messageOf } from "../../shared/errors.ts";

/** Reads a flag's text, naming the flag when it can't. */
export function readFlag<T>(name: string, text: string, parse: (text: string) => T): T;
export function readFlag<T>(name: string, text: string | undefined, parse: (text: string) => T): T | undefined;
export function readFlag<T>(name: string, text: string | undefined, parse: (text: string) => T): T | undefined {
  try {
    return text === undefined ? undefined : parse(text);
  } catch (error) {
    throw badInput(`${name}: ${messageOf(error)}`);
  }
}

export function assignmentOf(name: string, text: string): [string, string] {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw badInput(`${name}: "${text}" must be KEY=VALUE.`);
  return [key, value];
}

export const QUOTE_HINT = "Put a value that has a space in quotes.";
