import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
await pool.query(`
  CREATE TABLE IF NOT EXISTS goods (id text PRIMARY KEY, price integer NOT NULL, on_hand integer NOT NULL);
  CREATE TABLE IF NOT EXISTS orders (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(), email text NOT NULL, goods_id text NOT NULL REFERENCES goods,
    amount integer NOT NULL, status text NOT NULL DEFAULT 'unpaid', payment_intent text
  );
  CREATE TABLE IF NOT EXISTS parcels (id serial PRIMARY KEY, order_id uuid NOT NULL REFERENCES orders);
  INSERT INTO goods VALUES ('coffee', 2500, 1000000) ON CONFLICT DO NOTHING`);
await pool.end();
