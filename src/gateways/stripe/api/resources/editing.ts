import type { Books } from "../../billing/books.ts";
import type { AnyRecord, Metadata } from "../../billing/records.ts";
import { merged } from "../params.ts";

/** Sets the fields that a call gives, merges its metadata, and sends `.updated`. */
export function edit<R extends AnyRecord>(
  books: Books,
  record: R,
  { metadata, ...fields }: NoInfer<Partial<Omit<R, "metadata">>> & { metadata?: Metadata | null },
): R {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  books.change(record, () =>
    Object.assign(record, Object.fromEntries(given), { metadata: merged(record.metadata, metadata) }),
  );
  return record;
}

/** Its event shows it as it last was. */
export function remove<R extends AnyRecord>(books: Books, record: R): R {
  books.emit(record, "deleted");
  return Object.assign(record, { deleted: true });
}
