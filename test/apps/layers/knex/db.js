import knex from "knex";

export const db = knex({
  client: "better-sqlite3",
  connection: { filename: process.env.DATABASE_URL },
  useNullAsDefault: true,
  pool: {
    afterCreate(connection, done) {
      // The driver waits on the event loop's own thread, so a long wait would stop the whole server.
      connection.pragma("busy_timeout = 300");
      done();
    },
  },
});

export const enqueue = (trx, kind, args) =>
  trx("jobs").insert({ kind, args: JSON.stringify(args), run_at: Date.now() });
