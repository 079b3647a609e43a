import type { Database } from "better-sqlite3";
import { cannotRun } from "../shared/errors.ts";
import { slugOf } from "../shared/text.ts";

export interface GatewayRecord {
  name: string;
  file: string | null;
}

/** The gateway to open a database for. One that nobody asked for gives way to the stored one. */
export interface GatewayClaim extends GatewayRecord {
  isRequired: boolean;
}

export const storedGateway = (db: Database) => db.prepare<[], GatewayRecord>("SELECT name, file FROM gateway").get();

/** Records a new database's gateway, or refuses another than the stored one. */
export function claimGateway(db: Database, path: string, { name, file, isRequired }: GatewayClaim): void {
  const stored = storedGateway(db);
  if (stored && !isRequired) return;
  if (stored && slugOf(stored.name) !== slugOf(name)) {
    const message = `${path} holds the events of the gateway "${stored.name}", so it can't serve "${name}". Choose another file with --db.`;
    throw cannotRun("database_other_gateway", message);
  }
  if (stored?.name !== name || stored.file !== file)
    db.prepare("INSERT OR REPLACE INTO gateway (id, name, file) VALUES (1, ?, ?)").run(name, file);
}
