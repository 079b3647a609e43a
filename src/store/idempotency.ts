import type { Database } from "better-sqlite3";
import type { Idempotency } from "../shared/objects.ts";

export function idempotencyTable(db: Database) {
  const insert = db.prepare(
    "INSERT OR REPLACE INTO idempotency_keys (mode, key, request, answer, payment_id, forgotten_at) VALUES (?, ?, ?, ?, ?, ?)",
  );
  const select = db.prepare<[string, string, number], { request: string; answer: string }>(
    "SELECT request, answer FROM idempotency_keys WHERE mode = ? AND key = ? AND (forgotten_at IS NULL OR forgotten_at > ?)",
  );

  return {
    insert({ mode, key, request, lifeMs }: Idempotency, answer: unknown, paymentId: number | null, now: number): void {
      const forgottenAt = lifeMs ? now + lifeMs : null;
      insert.run(mode, key, JSON.stringify(request ?? null), JSON.stringify(answer ?? null), paymentId, forgottenAt);
    },
    find({ mode, key }: Idempotency, now: number): { request: unknown; answer: unknown } | undefined {
      const row = select.get(mode, key, now);
      return row && { request: JSON.parse(row.request), answer: JSON.parse(row.answer) };
    },
  };
}
