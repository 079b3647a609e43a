import type { Database } from "better-sqlite3";
import type { Refund, RefundFilter } from "../shared/payment.ts";
import type { Mode } from "../shared/vocabulary.ts";

/** Where a refund is kept. */
export interface RefundPlace {
  publicId: string;
  paymentId: number;
}

const SELECT = `
  SELECT r.public_id AS publicId, r.payment_id AS paymentId FROM refunds r CROSS JOIN payments p ON p.id = r.payment_id`;

const CONDITIONS: Record<keyof RefundFilter, string> = {
  mode: "p.mode = @mode",
  status: "r.status = @status",
  payment_id: "r.payment_id = (SELECT id FROM payments WHERE public_id = @payment_id)",
  starting_after: "r.id < (SELECT id FROM refunds WHERE public_id = @starting_after)",
};

export function refundTable(db: Database) {
  const upsert = db.prepare(`
    INSERT INTO refunds (public_id, payment_id, status, key) VALUES (?, ?, ?, ?)
    ON CONFLICT (public_id) DO UPDATE SET status = excluded.status`);
  const selectByPublicId = db.prepare<[string], RefundPlace>(`${SELECT} WHERE r.public_id = ?`);
  const selectByKey = db.prepare<[Mode, string], RefundPlace>(
    `${SELECT} WHERE p.mode = ? AND r.key = ? ORDER BY r.id DESC`,
  );

  return {
    save: ({ id, status, key }: Refund, paymentId: number) => void upsert.run(id, paymentId, status, key ?? null),
    byPublicId: (publicId: string) => selectByPublicId.get(publicId),
    byKey: (mode: Mode, key: string) => selectByKey.get(mode, key),

    /** Newest first. */
    list(filter: RefundFilter, limit: number): RefundPlace[] {
      const given = Object.entries(CONDITIONS).filter(([key]) => filter[key as keyof RefundFilter] !== undefined);
      const where = ["TRUE", ...given.map(([, condition]) => condition)].join(" AND ");
      return db
        .prepare<[object], RefundPlace>(`${SELECT} WHERE ${where} ORDER BY r.id DESC LIMIT @limit`)
        .all({ ...filter, limit });
    },
  };
}
