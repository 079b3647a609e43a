import type { Database } from "better-sqlite3";
import type { PaymentFacts } from "../provider/payloads.ts";
import type { Outcome } from "../provider/rules.ts";

export interface PaymentRecord extends PaymentFacts {
  id: number;
  status: Outcome;
  createdAt: number;
  paidAt: number | null;
}

export function paymentTable(db: Database) {
  const insert = db.prepare(`
    INSERT INTO payments (public_id, mode, status, amount, external_id, merchant_ref, details, created_at, paid_at)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`);
  const exists = db.prepare("SELECT 1 FROM payments WHERE public_id = ?");

  return {
    insert(payment: Omit<PaymentRecord, "id">): number {
      const { publicId, mode, status, amount, externalId, merchantRef, details, createdAt, paidAt } = payment;
      const row = [publicId, mode, status, amount, externalId, merchantRef, JSON.stringify(details), createdAt, paidAt];
      return Number(insert.run(row).lastInsertRowid);
    },
    exists: (publicId: string) => exists.get(publicId) !== undefined,
  };
}
