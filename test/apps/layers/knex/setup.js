import { scryptSync } from "node:crypto";
import { db } from "./db.js";

const NOW = "TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP";
const TABLES = {
  users: "id INTEGER PRIMARY KEY, email TEXT UNIQUE, password_hash TEXT, cashback INTEGER NOT NULL DEFAULT 0",
  sessions: "sid TEXT PRIMARY KEY, user_id INTEGER REFERENCES users, expires INTEGER",
  promoters: "id INTEGER PRIMARY KEY, name TEXT, payable INTEGER NOT NULL DEFAULT 0",
  gigs: "id INTEGER PRIMARY KEY, promoter_id INTEGER REFERENCES promoters, title TEXT, price INTEGER, seats_left INTEGER",
  bookings: `id INTEGER PRIMARY KEY AUTOINCREMENT, ref TEXT UNIQUE, user_id INTEGER REFERENCES users,
    gig_id INTEGER REFERENCES gigs, seats INTEGER, amount INTEGER, stage TEXT NOT NULL DEFAULT 'held',
    extras JSON NOT NULL DEFAULT '{"drinks":[]}', invoice_url TEXT, created_at ${NOW}, confirmed_at TEXT`,
  remittances: `invoice_id TEXT PRIMARY KEY, booking_id INTEGER REFERENCES bookings, amount INTEGER, created_at ${NOW}`,
  tickets: `barcode TEXT PRIMARY KEY, booking_id INTEGER REFERENCES bookings, scanned_at TEXT, created_at ${NOW}`,
  jobs: `id INTEGER PRIMARY KEY, kind TEXT, args JSON, state TEXT NOT NULL DEFAULT 'waiting',
    tries INTEGER NOT NULL DEFAULT 0, run_at INTEGER, error TEXT`,
  booking_notes: `booking_id INTEGER, note TEXT, at ${NOW}`,
  access_log: `method TEXT, path TEXT, status INTEGER, at ${NOW}`,
};

await db.raw("PRAGMA journal_mode = WAL");
for (const [name, columns] of Object.entries(TABLES)) await db.raw(`CREATE TABLE ${name} (${columns})`);
const email = "dewi@buyers.example";
await db("users").insert({ email, password_hash: scryptSync("encore", email, 32, { N: 256 }).toString("hex") });
await db("promoters").insert([{ name: "Senja Live" }, { name: "Kolong Records" }]);
await db("gigs").insert([
  { promoter_id: 1, title: "Jazz di Atap", price: 175_000, seats_left: 20_000 },
  { promoter_id: 2, title: "Malam Keroncong", price: 90_000, seats_left: 20_000 },
]);
await db.destroy();
