import { maskSecret } from "../shared/mask.ts";
import type { Failure } from "./failures.ts";

/** How one request ended: with a whole answer, or with an error. */
export interface Answer {
  status: number | null;
  body: string | null;
  truncated: boolean;
  location: string | null;
  error: Failure | null;
  durationMs: number;
  /** Only on an answer that has just come; the log doesn't keep them. */
  keptOpen?: boolean;
  /** On the stopwatch. */
  startedAt?: number;
  endedAt?: number;
  headers?: Record<string, string | string[] | undefined>;
}

export function noAnswer(error: Failure, durationMs = 0): Answer {
  return { status: null, body: null, truncated: false, location: null, error, durationMs };
}

/** A handler's error page may quote its secret. */
export function withoutSecrets(answer: Answer, secrets: readonly string[]): Answer {
  return answer.body ? { ...answer, body: secrets.reduce(maskSecret, answer.body) } : answer;
}
