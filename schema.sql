-- Format 3. Times are milliseconds since the epoch on the simulated clock, unless a name says "wall".
PRAGMA application_id = 0x484b4c44; -- "HKLD"
PRAGMA user_version = 3;

-- The one gateway whose events these are.
CREATE TABLE gateway (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  name TEXT NOT NULL,
  file TEXT -- a user's own profile, as it was last given
) STRICT;

-- The main clock, which every delivery and payment is on.
CREATE TABLE clock (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  now INTEGER NOT NULL,
  wall INTEGER NOT NULL,
  speed REAL NOT NULL
) STRICT;

-- Clocks that objects may be on instead. They move only when they are advanced.
CREATE TABLE clocks (id TEXT PRIMARY KEY, now INTEGER NOT NULL) STRICT;

-- A removed endpoint keeps its row, so the log can still name it.
CREATE TABLE endpoints (
  id INTEGER PRIMARY KEY,
  public_id TEXT NOT NULL,
  mode TEXT NOT NULL,
  name TEXT NOT NULL,
  url TEXT,
  enabled INTEGER NOT NULL,
  removed INTEGER NOT NULL,
  events TEXT NOT NULL, -- JSON: a list, or null for every type
  secret TEXT NOT NULL,
  previous_secret TEXT,
  previous_secret_expires_at INTEGER,
  secret_was_given INTEGER NOT NULL, -- by the user, so it may be a real one and is never printed unasked
  configured TEXT NOT NULL, -- JSON: what the config last said, to tell an edit there from a change made here
  fault TEXT, -- JSON
  api_version TEXT -- of its events; null for the account's
) STRICT;

-- When an endpoint was disabled ("held") or under a fault (its kind), for drawing ladders.
CREATE TABLE spans (
  endpoint_id INTEGER NOT NULL REFERENCES endpoints,
  kind TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  ended_at INTEGER
) STRICT;

CREATE TABLE payments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  public_id TEXT NOT NULL UNIQUE,
  mode TEXT NOT NULL,
  status TEXT NOT NULL,
  amount INTEGER NOT NULL,
  external_id TEXT,
  merchant_ref TEXT,
  details TEXT NOT NULL, -- JSON: what differs from one gateway to the next
  checkout_key BLOB NOT NULL DEFAULT (randomblob(26)),
  created_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL,
  paid_at INTEGER,
  currency TEXT NOT NULL DEFAULT 'IDR'
) STRICT;
CREATE INDEX payments_pending ON payments (expires_at) WHERE status = 'pending';
CREATE INDEX payments_by_external_id ON payments (external_id) WHERE external_id IS NOT NULL;

-- What a gateway keeps besides payments.
CREATE TABLE objects (
  id INTEGER PRIMARY KEY,
  public_id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  mode TEXT NOT NULL,
  parent_id TEXT REFERENCES objects (public_id),
  clock_id TEXT REFERENCES clocks, -- null for the main clock
  lookup TEXT, -- what else its kind finds it by, such as a customer's email
  body TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX objects_by_kind ON objects (kind);
CREATE INDEX objects_by_lookup ON objects (lookup, kind) WHERE lookup IS NOT NULL;
CREATE INDEX objects_by_parent ON objects (parent_id, kind) WHERE parent_id IS NOT NULL;

-- Work that is still to be done, such as the expiry of a pending payment.
CREATE TABLE timers (
  id INTEGER PRIMARY KEY,
  kind TEXT NOT NULL, -- an object's, or "payment"
  object_id TEXT NOT NULL, -- that one's public id
  name TEXT NOT NULL,
  clock_id TEXT REFERENCES clocks,
  due_at INTEGER NOT NULL, -- on that clock
  UNIQUE (kind, object_id, name)
) STRICT;
CREATE INDEX timers_queue ON timers (clock_id, due_at);

CREATE TABLE idempotency_keys (
  mode TEXT NOT NULL,
  key TEXT NOT NULL,
  request TEXT NOT NULL, -- JSON
  answer TEXT NOT NULL, -- JSON
  payment_id INTEGER REFERENCES payments, -- one that the call wrote: the key is forgotten with it
  forgotten_at INTEGER, -- where its gateway forgets keys
  PRIMARY KEY (mode, key)
) STRICT;

-- Finds a refund, which is kept in its payment's details.
CREATE TABLE refunds (
  id INTEGER PRIMARY KEY,
  public_id TEXT NOT NULL UNIQUE,
  payment_id INTEGER NOT NULL REFERENCES payments,
  status TEXT NOT NULL,
  key TEXT -- its idempotency key
) STRICT;
CREATE INDEX refunds_by_payment ON refunds (payment_id);
CREATE INDEX refunds_by_key ON refunds (key) WHERE key IS NOT NULL;

CREATE TABLE events (
  id INTEGER PRIMARY KEY,
  public_id TEXT NOT NULL, -- not unique: a user may set the same id twice to test for duplicates
  payment_id INTEGER REFERENCES payments,
  type TEXT NOT NULL,
  body TEXT NOT NULL,
  context TEXT, -- what its gateway needs to sign it, besides the id and the body
  object_id TEXT REFERENCES objects (public_id) -- the object whose history it is part of
) STRICT;
CREATE INDEX events_by_object ON events (object_id) WHERE object_id IS NOT NULL;
CREATE INDEX events_by_public_id ON events (public_id);
CREATE INDEX events_by_payment ON events (payment_id);

-- "held" is not a state: it is how an unfinished delivery reads while its endpoint is disabled.
CREATE TABLE deliveries (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  event_id INTEGER NOT NULL REFERENCES events,
  endpoint_id INTEGER REFERENCES endpoints,
  mode TEXT NOT NULL,
  is_ping INTEGER NOT NULL,
  state TEXT NOT NULL,
  rungs_spent INTEGER NOT NULL DEFAULT 0,
  requests_logged INTEGER NOT NULL DEFAULT 0,
  delayed_rung INTEGER, -- the rung that a delay fault put off
  created_at INTEGER NOT NULL,
  due_at INTEGER -- null once final
) STRICT;
CREATE INDEX deliveries_queue ON deliveries (endpoint_id, due_at) WHERE due_at IS NOT NULL;
-- With the state first, every endpoint's new rows share a page, so a commit writes fewer.
CREATE INDEX deliveries_log ON deliveries (state, endpoint_id, mode);
CREATE INDEX deliveries_by_event ON deliveries (event_id);
CREATE INDEX deliveries_pings ON deliveries (id) WHERE is_ping;

CREATE TABLE attempts (
  delivery_id INTEGER NOT NULL REFERENCES deliveries,
  number INTEGER NOT NULL,
  rung INTEGER,
  manual INTEGER NOT NULL,
  at INTEGER NOT NULL,
  duration_ms INTEGER NOT NULL,
  url TEXT NOT NULL, -- password masked
  request_headers TEXT NOT NULL, -- JSON, secrets masked
  request_body TEXT, -- only when it isn't the event's
  signed TEXT, -- what was signed, with U+FFFC for the body
  fault TEXT,
  status_code INTEGER,
  location TEXT,
  response_body TEXT,
  response_truncated INTEGER NOT NULL,
  error_code TEXT,
  error_message TEXT,
  PRIMARY KEY (delivery_id, number)
) STRICT;
