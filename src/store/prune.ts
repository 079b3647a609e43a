import type { Database } from "better-sqlite3";

const FINISHED = "FROM deliveries WHERE id >= @from AND id < @to AND due_at IS NULL";

export function pruneStatements(db: Database) {
  const selectFirstId = db.prepare<[number], number | null>("SELECT min(id) FROM deliveries WHERE id >= ?").pluck();
  const deleteAttempts = db.prepare(`DELETE FROM attempts WHERE delivery_id IN (SELECT id ${FINISHED})`);
  const deleteDeliveries = db.prepare<[object], number>(`DELETE ${FINISHED} RETURNING event_id`).pluck();
  const deleteEvent = db.prepare(
    "DELETE FROM events WHERE id = @id AND NOT EXISTS (SELECT 1 FROM deliveries WHERE event_id = @id)",
  );

  return {
    firstIdFrom: (id: number) => selectFirstId.get(id) ?? Infinity,

    /** Deletes the finished deliveries with ids in [from, to), and the events that they leave bare. Gives their count. */
    finishedBetween(from: number, to: number): number {
      deleteAttempts.run({ from, to });
      const eventIds = deleteDeliveries.all({ from, to });
      for (const id of new Set(eventIds)) deleteEvent.run({ id });
      return eventIds.length;
    },
  };
}
