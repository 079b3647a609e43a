import pg from "pg";
import { LIMITS } from "../../shared/limits.ts";
import { type Driver, doubleQuoted } from "./driver.ts";

const CATALOG = `
  SELECT n.nspname AS schema_name, c.relname AS table_name, a.attname AS column_name, t.typname AS type_name,
    EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p' AND conkey = ARRAY[a.attnum])::int AS is_key,
    (SELECT min(relname) FROM pg_constraint JOIN pg_class ON pg_class.oid = confrelid
      WHERE conrelid = c.oid AND contype = 'f' AND conkey = ARRAY[a.attnum]) AS parent_name
  FROM pg_class c
    JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    JOIN pg_type t ON t.oid = a.atttypid
  WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
  ORDER BY 1, 2, a.attnum`;

const { BYTEA } = pg.types.builtins;
const AS_WRITTEN = { getTypeParser: (type: number) => (type === BYTEA ? pg.types.getTypeParser(type) : String) };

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
    quote: doubleQuoted,
    asText: (expression) => `${expression}::text`,
    catalog: CATALOG,
    // Without values it takes several statements, and gives a result for each.
    query: async (statement, values) => [await pool.query(statement, values)].flat().at(-1)?.rows ?? [],
    read: async (text, values) => (await pool.query({ text, values, types: AS_WRITTEN })).rows,
    async writtenFromNow() {
      const { rows } = await pool.query("SELECT txid_snapshot_xmin(txid_current_snapshot()) % 4294967296 AS oldest");
      return `age(xmin) BETWEEN 0 AND (SELECT age('${Number(rows[0].oldest)}'::xid))`;
    },
    close: () => pool.end(),
  };
}
