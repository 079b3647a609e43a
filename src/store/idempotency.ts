import type { Database } from "better-sqlite3";
import type { Mode } from "../shared/vocabulary.ts";

export function idempotencyTable(db: Database) {
  const insert = db.prepare("INSERT INTO idempotency_keys (mode, key, request, payment_id) VALUES (?, ?, ?, ?)");
  const select = db.prepare<[Mode, string], { request: string; payment_id: number }>(
    "SELECT request, payment_id FROM idempotency_keys WHERE mode = ? AND key = ?",
  );

  return {
    insert: (mode: Mode, key: string, body: unknown, paymentId: number) =>
      void insert.run(mode, key, JSON.stringify(body), paymentId),
    find(mode: Mode, key: string): { body: unknown; paymentId: number } | undefined {
      const row = select.get(mode, key);
      return row && { body: JSON.parse(row.request), paymentId: row.payment_id };
    },
  };
}
