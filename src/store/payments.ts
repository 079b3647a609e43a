import type { Database } from "better-sqlite3";
import type { PaymentFilter, PaymentRecord, StoredPayment } from "../shared/payment.ts";

type Row = Omit<PaymentRecord, "details"> & { details: string; checkoutKey: Buffer };

const SELECT = `
  SELECT id, public_id AS publicId, mode, status, amount, currency, external_id AS externalId, merchant_ref AS merchantRef,
    details, checkout_key AS checkoutKey, created_at AS createdAt, expires_at AS expiresAt, paid_at AS paidAt
  FROM payments`;

const CONDITIONS: Record<keyof PaymentFilter, string> = {
  mode: "mode = @mode",
  status: "status = @status",
  external_id: "external_id = @external_id",
  merchant_ref: "merchant_ref = @merchant_ref",
  created_after: "created_at >= @created_after",
  created_before: "created_at < @created_before",
  beforeId: "id < @beforeId",
};

/** A checkout token is the row's random key and then its id, so it needs no index of random values. */
const ID_BYTES = 6;

function toPayment({ details, checkoutKey, ...row }: Row): StoredPayment {
  const id = Buffer.alloc(ID_BYTES);
  id.writeUIntLE(row.id, 0, ID_BYTES);
  return {
    ...row,
    details: JSON.parse(details),
    checkoutToken: Buffer.concat([checkoutKey, id]).toString("base64url"),
  };
}

export function paymentTable(db: Database) {
  const insert = db.prepare(`
    INSERT INTO payments (public_id, mode, status, amount, currency, external_id, merchant_ref, details,
      created_at, expires_at, paid_at)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`);
  const update = db.prepare(
    "UPDATE payments SET status = ?, amount = ?, currency = ?, external_id = ?, details = ?, expires_at = ?, paid_at = ? WHERE id = ?",
  );
  const selectByPublicId = db.prepare<[string], Row>(`${SELECT} WHERE public_id = ?`);
  const selectByRowId = db.prepare<[number], Row>(`${SELECT} WHERE id = ?`);
  const selectRowId = db.prepare<[string], number>("SELECT id FROM payments WHERE public_id = ?").pluck();
  const one = (row: Row | undefined) => row && toPayment(row);

  return {
    insert(payment: Omit<PaymentRecord, "id">): number {
      const { publicId, mode, status, amount, externalId, merchantRef, details, createdAt, expiresAt, paidAt } =
        payment;
      const row = [
        publicId,
        mode,
        status,
        amount,
        payment.currency,
        externalId,
        merchantRef,
        JSON.stringify(details),
        createdAt,
        expiresAt,
        paidAt,
      ];
      return Number(insert.run(row).lastInsertRowid);
    },
    update: (
      id: number,
      { status, amount, currency, externalId, details, expiresAt, paidAt }: Omit<PaymentRecord, "id">,
    ) => void update.run(status, amount, currency, externalId, JSON.stringify(details), expiresAt, paidAt, id),

    byPublicId: (publicId: string) => one(selectByPublicId.get(publicId)),
    rowIdOf: (publicId: string) => selectRowId.get(publicId) ?? null,
    byRowId: (id: number) => one(selectByRowId.get(id)),
    byCheckoutToken(token: string): StoredPayment | undefined {
      const bytes = Buffer.from(token, "base64url");
      const payment =
        bytes.length > ID_BYTES
          ? one(selectByRowId.get(bytes.readUIntLE(bytes.length - ID_BYTES, ID_BYTES)))
          : undefined;
      return payment?.checkoutToken === token ? payment : undefined;
    },

    /** Newest first. */
    list(filter: PaymentFilter, limit: number): StoredPayment[] {
      const given = Object.entries(CONDITIONS).filter(([key]) => filter[key as keyof PaymentFilter] !== undefined);
      const where = ["TRUE", ...given.map(([, condition]) => condition)].join(" AND ");
      const from =
        filter.status === "pending"
          ? `${SELECT} INDEXED BY payments_pending WHERE status = 'pending' AND`
          : `${SELECT} WHERE`;
      return db
        .prepare<[object], Row>(`${from} ${where} ORDER BY id DESC LIMIT @limit`)
        .all({ ...filter, limit })
        .map(toPayment);
    },
  };
}
