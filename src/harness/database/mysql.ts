import { createPool } from "mysql2/promise";
import { LIMITS } from "../../shared/limits.ts";
import type { Tree } from "../../shared/paths.ts";
import type { Driver } from "./driver.ts";

export function connect(uri: string, timeout: number): Driver {
  const pool = createPool({
    uri,
    connectionLimit: 2,
    connectTimeout: LIMITS.databaseConnectMs,
    supportBigNumbers: true,
    dateStrings: true,
  });
  return {
    placeholder: () => "?",
    anyTable: "SELECT 1 FROM information_schema.tables WHERE table_schema = DATABASE() LIMIT 1",
    async query(sql, values) {
      const [rows] = await (values.length > 0 ? pool.execute({ sql, timeout }, values) : pool.query({ sql, timeout }));
      return Array.isArray(rows) ? (rows as Tree[]) : [];
    },
    close: () => pool.end(),
  };
}
