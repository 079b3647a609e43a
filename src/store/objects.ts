import type { Database } from "better-sqlite3";
import type { GatewayObject, ObjectFilter } from "../shared/objects.ts";

type Row = GatewayObject<string>;

const SELECT = "SELECT public_id AS id, kind, mode, parent_id AS parentId, clock_id AS clockId, body FROM objects";
const OF_KIND = `
  kind = @kind AND (@mode IS NULL OR mode = @mode)
  AND objects.id < coalesce((SELECT id FROM objects WHERE public_id = @after), ${Number.MAX_SAFE_INTEGER})
  ORDER BY objects.id DESC LIMIT +@limit`;

const toObject = <Body>(row: Row): GatewayObject<Body> => ({ ...row, body: JSON.parse(row.body) });

export function objectTable(db: Database) {
  const insert = db.prepare(`
    INSERT INTO objects (public_id, kind, mode, parent_id, clock_id, lookup, body) VALUES (?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (public_id) DO UPDATE SET parent_id = excluded.parent_id, lookup = excluded.lookup, body = excluded.body`);
  const selectOne = db.prepare<[string, string], Row>(`${SELECT} WHERE kind = ? AND public_id = ?`);
  const selectWhere = (index: string, condition: string) =>
    db.prepare<[object], Row>(`${SELECT} INDEXED BY ${index} WHERE ${condition} AND ${OF_KIND}`);
  const selectAll = selectWhere("objects_by_kind", "TRUE");
  const selectChildren = selectWhere("objects_by_parent", "parent_id = @parentId");
  const selectFound = selectWhere(
    "objects_by_lookup",
    "lookup = @lookup AND (@parentId IS NULL OR parent_id = @parentId)",
  );

  return {
    /** One that exists stays on its clock. */
    save: ({ id, kind, mode, parentId, clockId, lookup = null, body }: GatewayObject) =>
      void insert.run(id, kind, mode, parentId, clockId, lookup, JSON.stringify(body)),

    find<Body>(kind: string, id: string): GatewayObject<Body> | undefined {
      const row = selectOne.get(kind, id);
      return row && toObject(row);
    },

    /** Newest first. */
    list<Body>({ kind, mode, parentId, lookup, after, limit = -1 }: ObjectFilter): GatewayObject<Body>[] {
      const select = lookup !== undefined ? selectFound : parentId !== undefined ? selectChildren : selectAll;
      return select.all({ kind, mode, parentId, lookup, after, limit }).map(toObject<Body>);
    },
  };
}
