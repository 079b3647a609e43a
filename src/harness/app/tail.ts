import { stripVTControlCharacters } from "node:util";
import { LIMITS } from "../../shared/limits.ts";

/** The end of what a process has printed. */
export class Tail {
  #kept = Buffer.alloc(0);

  add(chunk: Buffer): void {
    this.#kept = Buffer.concat([this.#kept, chunk]).subarray(-LIMITS.keptOutputBytes);
  }

  get text(): string {
    return stripVTControlCharacters(this.#kept.toString()).trim();
  }

  lines(count: number): string[] {
    return this.text
      .split(/[\r\n]/)
      .filter((line) => line.trim() !== "")
      .slice(-count)
      .map((line) => line.trimEnd());
  }
}
