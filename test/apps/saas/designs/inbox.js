// The webhook only stores the event. A worker then does what `asks` does, and tries until that succeeds.
import { asks } from "./asks.js";

export function inbox(app) {
  app.db.exec("CREATE TABLE IF NOT EXISTS inbox (id TEXT PRIMARY KEY, event TEXT, done INTEGER DEFAULT 0)");
  const retryAt = new Map();

  async function work() {
    try {
      for (const event of app.waiting()) {
        if (retryAt.get(event.id) > Date.now()) continue;
        retryAt.delete(event.id);
        await app.process(event).catch((error) => {
          // One event that fails must not hold up those behind it.
          console.error(`${event.id}: ${error.message}`);
          retryAt.set(event.id, Date.now() + 250);
        });
      }
    } catch (error) {
      console.error(`inbox: ${error.message}`);
    }
    setTimeout(work, 40);
  }

  function flagAccounts() {
    const touched = app.all(
      "SELECT DISTINCT g.* FROM reversals JOIN payments USING (intent) JOIN grants g USING (invoice)",
    );
    const flagged = touched.filter((grant) => app.isReversed(grant)).map((grant) => grant.customer);
    const wanted = "coalesce(customer IN (SELECT value FROM json_each(@flagged)), 0)";
    app.run(`UPDATE users SET flagged = ${wanted} WHERE flagged != ${wanted}`, { flagged: JSON.stringify(flagged) });
  }

  return {
    ...asks(app),
    // A week to pay. Money that goes back only sets users.flagged, and a person decides what follows.
    policy: { graceDays: 1, pastDueDays: 7, disputes: ["needs_response", "under_review", "lost"], onReversal: "flag" },

    receive: (event) =>
      app.run("INSERT OR IGNORE INTO inbox (id, event) VALUES (?, ?)", event.id, JSON.stringify(event)),
    waiting: () => app.all("SELECT event FROM inbox WHERE NOT done ORDER BY rowid").map((row) => JSON.parse(row.event)),
    finish: (event) => app.run("UPDATE inbox SET done = 1 WHERE id = ?", event.id),

    // Marked done last: after a crash the work is repeated, which is harmless.
    async process(event) {
      await app.handle(event);
      flagAccounts();
      app.finish(event);
    },

    start: () => setTimeout(work, 0),
  };
}
