import type { Database } from "better-sqlite3";

export interface ClockRecord {
  now: number;
  wall: number;
  speed: number;
}

export function clockTable(db: Database) {
  const select = db.prepare<[], ClockRecord>("SELECT now, wall, speed FROM clock");
  const upsert = db.prepare("INSERT OR REPLACE INTO clock (id, now, wall, speed) VALUES (1, ?, ?, ?)");
  return {
    load: () => select.get(),
    save: ({ now, wall, speed }: ClockRecord) => void upsert.run(now, wall, speed),
  };
}
