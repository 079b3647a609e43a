import type { Database } from "better-sqlite3";
import type { Idempotency } from "../shared/objects.ts";

export function idempotencyTable(db: Database) {
  const insert = db.prepare(
    "INSERT INTO idempotency_keys (mode, key, request, answer, payment_id) VALUES (?, ?, ?, ?, ?)",
  );
  const select = db.prepare<[string, string], { request: string; answer: string }>(
    "SELECT request, answer FROM idempotency_keys WHERE mode = ? AND key = ?",
  );

  return {
    insert: ({ mode, key, request }: Idempotency, answer: unknown, paymentId: number | null) =>
      void insert.run(mode, key, JSON.stringify(request ?? null), JSON.stringify(answer ?? null), paymentId),
    find({ mode, key }: Idempotency): { request: unknown; answer: unknown } | undefined {
      const row = select.get(mode, key);
      return row && { request: JSON.parse(row.request), answer: JSON.parse(row.answer) };
    },
  };
}
