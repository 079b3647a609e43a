import type { Database } from "better-sqlite3";
import type { FaultKind } from "../shared/vocabulary.ts";
import type { Answer } from "../transport/answer.ts";
import type { FailureCode } from "../transport/failures.ts";

/** One request and how it ended. */
export interface AttemptRecord {
  number: number;
  rung: number | null;
  manual: boolean;
  at: number;
  url: string;
  /** With secrets masked. */
  headers: Record<string, string>;
  /** Null when it is the event's own. */
  body: string | null;
  /** What was signed, with BODY_MARK for the body. */
  signed: string | null;
  fault: FaultKind | null;
  answer: Answer;
}

interface Row {
  number: number;
  rung: number | null;
  manual: number;
  at: number;
  duration_ms: number;
  url: string;
  request_headers: string;
  request_body: string | null;
  signed: string | null;
  fault: FaultKind | null;
  status_code: number | null;
  location: string | null;
  response_body: string | null;
  response_truncated: number;
  error_code: FailureCode | null;
  error_message: string;
}

function toRecord(row: Row): AttemptRecord {
  return {
    number: row.number,
    rung: row.rung,
    manual: row.manual === 1,
    at: row.at,
    url: row.url,
    headers: JSON.parse(row.request_headers),
    body: row.request_body,
    signed: row.signed,
    fault: row.fault,
    answer: {
      status: row.status_code,
      body: row.response_body,
      truncated: row.response_truncated === 1,
      location: row.location,
      error: row.error_code && { code: row.error_code, message: row.error_message },
      durationMs: row.duration_ms,
    },
  };
}

export function attemptTable(db: Database) {
  const insert = db.prepare(`
    INSERT INTO attempts (delivery_id, number, rung, manual, at, duration_ms, url, request_headers, request_body, signed,
      fault, status_code, location, response_body, response_truncated, error_code, error_message)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`);
  const select = db.prepare<[number], Row>("SELECT * FROM attempts WHERE delivery_id = ? ORDER BY number");

  return {
    insert(
      deliveryId: number,
      { number, rung, manual, at, url, headers, body, signed, fault, answer }: AttemptRecord,
    ): void {
      insert.run(
        deliveryId,
        number,
        rung,
        Number(manual),
        at,
        answer.durationMs,
        url,
        JSON.stringify(headers),
        body,
        signed,
        fault,
        answer.status,
        answer.location,
        answer.body,
        Number(answer.truncated),
        answer.error?.code ?? null,
        answer.error?.message ?? null,
      );
    },
    of: (deliveryId: number) => select.all(deliveryId).map(toRecord),
  };
}
