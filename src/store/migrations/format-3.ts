/** In format 2 everything was a payment: its expiry was the only timed work, and the answer of every key. */
export const TO_FORMAT_3 = `
  CREATE TABLE clocks (id TEXT PRIMARY KEY, now INTEGER NOT NULL) STRICT;

  CREATE TABLE objects (
    id INTEGER PRIMARY KEY,
    public_id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    mode TEXT NOT NULL,
    parent_id TEXT REFERENCES objects (public_id),
    clock_id TEXT REFERENCES clocks,
    lookup TEXT,
    body TEXT NOT NULL
  ) STRICT;
  CREATE INDEX objects_by_kind ON objects (kind);
  CREATE INDEX objects_by_lookup ON objects (lookup, kind) WHERE lookup IS NOT NULL;
  CREATE INDEX objects_by_parent ON objects (parent_id, kind) WHERE parent_id IS NOT NULL;

  CREATE TABLE timers (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    object_id TEXT NOT NULL,
    name TEXT NOT NULL,
    clock_id TEXT REFERENCES clocks,
    due_at INTEGER NOT NULL,
    UNIQUE (kind, object_id, name)
  ) STRICT;
  CREATE INDEX timers_queue ON timers (clock_id, due_at);
  INSERT INTO timers (kind, object_id, name, due_at)
  SELECT 'payment', public_id, 'expire', expires_at FROM payments WHERE status = 'pending' ORDER BY id;

  ALTER TABLE events ADD COLUMN object_id TEXT REFERENCES objects (public_id);
  CREATE INDEX events_by_object ON events (object_id) WHERE object_id IS NOT NULL;
  ALTER TABLE endpoints ADD COLUMN api_version TEXT;

  ALTER TABLE idempotency_keys RENAME TO old_keys;
  CREATE TABLE idempotency_keys (
    mode TEXT NOT NULL,
    key TEXT NOT NULL,
    request TEXT NOT NULL,
    answer TEXT NOT NULL,
    payment_id INTEGER REFERENCES payments,
    forgotten_at INTEGER,
    PRIMARY KEY (mode, key)
  ) STRICT;
  INSERT INTO idempotency_keys
  SELECT k.mode, k.key, k.request, json_quote(p.public_id), p.id, NULL FROM old_keys k JOIN payments p ON p.id = k.payment_id;
  DROP TABLE old_keys`;
