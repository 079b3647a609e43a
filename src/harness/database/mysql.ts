import { createPool } from "mysql2/promise";
import { LIMITS } from "../../shared/limits.ts";
import type { Tree } from "../../shared/paths.ts";
import type { Bound, Driver } from "./driver.ts";

const CATALOG = `
  SELECT c.table_name AS table_name, c.column_name AS column_name, c.data_type AS type_name,
    c.column_key = 'PRI' AS is_key, k.parent_name
  FROM information_schema.columns c
    LEFT JOIN (
      SELECT table_name, column_name, min(referenced_table_name) AS parent_name FROM information_schema.key_column_usage
      WHERE table_schema = DATABASE() GROUP BY table_name, column_name
    ) k ON k.table_name = c.table_name AND k.column_name = c.column_name
  WHERE c.table_schema = DATABASE() AND c.table_name IN
    (SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'BASE TABLE')
  ORDER BY 1, c.ordinal_position`;

export function connect(uri: string, timeout: number): Driver {
  const pool = createPool({
    uri,
    connectionLimit: 2,
    connectTimeout: LIMITS.databaseConnectMs,
    supportBigNumbers: true,
    dateStrings: true,
    // The server's own limit counts the application's statements too.
    maxPreparedStatements: 100,
  });
  async function query(sql: string, values: Bound[]): Promise<Tree[]> {
    const [rows] = await (values.length > 0 ? pool.execute({ sql, timeout }, values) : pool.query({ sql, timeout }));
    return Array.isArray(rows) ? (rows as Tree[]) : [];
  }
  return {
    placeholder: () => "?",
    quote: (name) => `\`${name.replaceAll("`", "``")}\``,
    asText: (expression) => `CAST(${expression} AS CHAR)`,
    catalog: CATALOG,
    query,
    read: query,
    close: () => pool.end(),
  };
}
