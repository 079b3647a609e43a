import type { Database } from "better-sqlite3";

export interface ClockRecord {
  now: number;
  wall: number;
  speed: number;
}

export function clockTable(db: Database) {
  const select = db.prepare<[], ClockRecord>("SELECT now, wall, speed FROM clock");
  const upsert = db.prepare("INSERT OR REPLACE INTO clock (id, now, wall, speed) VALUES (1, ?, ?, ?)");
  const selectOther = db.prepare<[string], number>("SELECT now FROM clocks WHERE id = ?").pluck();
  const upsertOther = db.prepare(
    "INSERT INTO clocks (id, now) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET now = max(now, excluded.now)",
  );
  const removals = ["timers WHERE clock_id", "objects WHERE public_id != clock_id AND clock_id", "clocks WHERE id"].map(
    (rows) => db.prepare(`DELETE FROM ${rows} = ?`),
  );
  return {
    load: () => select.get(),
    save: ({ now, wall, speed }: ClockRecord) => void upsert.run(now, wall, speed),

    timeOn: (clockId: string) => selectOther.get(clockId),
    /** Makes one of the other clocks, or moves it. It never goes back. */
    setTimeOn: (clockId: string, now: number) => void upsertOther.run(clockId, now),
    /** With all that is on it, except an object that stands for the clock itself. */
    remove(clockId: string): void {
      for (const removal of removals) removal.run(clockId);
    },
  };
}
