import pg from "pg";
import { LIMITS } from "../../shared/limits.ts";
import type { Driver } from "./driver.ts";

export function connect(connectionString: string, limitMs: number): Driver {
  const pool = new pg.Pool({
    connectionString,
    max: 2,
    connectionTimeoutMillis: LIMITS.databaseConnectMs,
    query_timeout: limitMs,
  });
  // An idle connection is lost whenever `break` stops the server.
  pool.on("error", () => {});
  return {
    placeholder: (place) => `$${place}`,
    anyTable: "SELECT 1 FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema') LIMIT 1",
    // Without values it takes several statements, and gives a result for each.
    query: async (statement, values) => [await pool.query(statement, values)].flat().at(-1)?.rows ?? [],
    close: () => pool.end(),
  };
}
