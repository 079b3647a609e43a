/** Format 1 had one gateway, and kept only the parts from which its headers could be put together again. */
export const TO_FORMAT_2 = `
  CREATE TABLE gateway (id INTEGER PRIMARY KEY CHECK (id = 1), name TEXT NOT NULL, file TEXT) STRICT;
  INSERT INTO gateway (id, name) VALUES (1, 'kasera');
  ALTER TABLE payments ADD COLUMN currency TEXT NOT NULL DEFAULT 'IDR';
  ALTER TABLE events ADD COLUMN context TEXT;

  CREATE TABLE refunds (
    id INTEGER PRIMARY KEY,
    public_id TEXT NOT NULL UNIQUE,
    payment_id INTEGER NOT NULL REFERENCES payments,
    status TEXT NOT NULL,
    key TEXT
  ) STRICT;
  CREATE INDEX refunds_by_payment ON refunds (payment_id);
  CREATE INDEX refunds_by_key ON refunds (key) WHERE key IS NOT NULL;

  DROP INDEX deliveries_log;
  CREATE INDEX deliveries_log ON deliveries (state, endpoint_id, mode);

  ALTER TABLE attempts RENAME TO old_attempts;
  CREATE TABLE attempts (
    delivery_id INTEGER NOT NULL REFERENCES deliveries,
    number INTEGER NOT NULL,
    rung INTEGER,
    manual INTEGER NOT NULL,
    at INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    url TEXT NOT NULL,
    request_headers TEXT NOT NULL,
    request_body TEXT,
    signed TEXT,
    fault TEXT,
    status_code INTEGER,
    location TEXT,
    response_body TEXT,
    response_truncated INTEGER NOT NULL,
    error_code TEXT,
    error_message TEXT,
    PRIMARY KEY (delivery_id, number)
  ) STRICT;
  INSERT INTO attempts
  SELECT a.delivery_id, a.number, a.rung, a.manual, a.at, a.duration_ms, a.url,
    json_patch(
      json_object(
        'Content-Type', 'application/json', 'User-Agent', a.user_agent, 'Kasera-Event-Id', e.public_id,
        'Kasera-Signature-V1', a.signature, 'Kasera-Signature', a.legacy_signature),
      iif(instr(a.url, '***@'), '{"Authorization": "Basic ***"}', '{}')),
    NULL, substr(a.signature, 3, instr(a.signature, ',') - 3) || '.' || char(65532),
    a.fault, a.status_code, a.location, a.response_body, a.response_truncated, a.error_code, a.error_message
  FROM old_attempts a LEFT JOIN deliveries d ON d.id = a.delivery_id LEFT JOIN events e ON e.id = d.event_id;
  DROP TABLE old_attempts`;
