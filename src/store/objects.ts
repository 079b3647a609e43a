import type { Database } from "better-sqlite3";
import type { GatewayObject, ObjectFilter } from "../shared/objects.ts";

type Row = GatewayObject<string>;

const SELECT = "SELECT public_id AS id, kind, mode, parent_id AS parentId, clock_id AS clockId, body FROM objects";
const OF_KIND = "kind = @kind AND (@mode IS NULL OR mode = @mode) ORDER BY objects.id DESC";

const toObject = <Body>(row: Row): GatewayObject<Body> => ({ ...row, body: JSON.parse(row.body) });

export function objectTable(db: Database) {
  const upsert = db.prepare(`
    INSERT INTO objects (public_id, kind, mode, parent_id, clock_id, body) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT (public_id) DO UPDATE SET body = excluded.body`);
  const selectOne = db.prepare<[string, string], Row>(`${SELECT} WHERE kind = ? AND public_id = ?`);
  const selectAll = db.prepare<[object], Row>(`${SELECT} WHERE ${OF_KIND}`);
  const selectChildren = db.prepare<[object], Row>(`${SELECT} WHERE parent_id = @parentId AND ${OF_KIND}`);

  return {
    /** Of one that exists, only the body changes. */
    save: ({ id, kind, mode, parentId, clockId, body }: GatewayObject) =>
      void upsert.run(id, kind, mode, parentId, clockId, JSON.stringify(body)),

    find<Body>(kind: string, id: string): GatewayObject<Body> | undefined {
      const row = selectOne.get(kind, id);
      return row && toObject(row);
    },

    /** Newest first. */
    list: <Body>({ kind, mode, parentId }: ObjectFilter) =>
      (parentId === undefined ? selectAll : selectChildren).all({ kind, mode, parentId }).map(toObject<Body>),
  };
}
