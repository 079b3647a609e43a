// Never calls Stripe in the webhook. It keeps every version of a subscription, and works out which is the newest.
const ENDED = ["canceled", "incomplete_expired"];
const SETTLED = ["failed", "canceled", "won", "lost", "warning_closed"];

// A version's state, and the state it replaced, in the fields that decide access.
function statesOf({ type, data: { object, previous_attributes: previous } }) {
  const state = (changes) => {
    const { status, cancel_at, cancel_at_period_end, items } = { ...object, ...changes };
    const { price, current_period_end } = { ...object.items.data[0], ...items.data?.[0] };
    return JSON.stringify([status, cancel_at, cancel_at_period_end, price.id, current_period_end]);
  };
  return { to: state({}), from: type.endsWith(".created") ? null : state(previous) };
}

// Every state but the last was left as often as it was entered. That holds in any order, and through a change undone.
function timesNotLeft(event, among) {
  const { to } = statesOf(event);
  return among.map(statesOf).reduce((sum, step) => sum + (step.to === to) - (step.from === to), 0);
}

export function versions(app) {
  app.db.exec(`
    CREATE TABLE IF NOT EXISTS versions (id TEXT PRIMARY KEY, subscription TEXT, event TEXT);
    CREATE INDEX IF NOT EXISTS versions_by_subscription ON versions (subscription);
  `);

  return {
    // No access while past_due. Only a lost dispute counts, and it costs the period's access as well as its credits.
    policy: { graceDays: 1, pastDueDays: 0, disputes: ["lost"], onReversal: "suspend" },

    newest(events) {
      const ended = events.find((event) => ENDED.includes(event.data.object.status));
      if (ended) return ended;
      // `created` is in whole seconds. What ties is ordered by previous_attributes.
      const second = Math.max(...events.map((event) => event.created));
      const tied = events.filter((event) => event.created === second);
      return tied.toSorted(
        (a, b) => timesNotLeft(b, tied) - timesNotLeft(a, tied) || timesNotLeft(b, events) - timesNotLeft(a, events),
      )[0];
    },

    saveVersion(event) {
      const { id, customer } = event.data.object;
      if (!app.isOurs(customer)) return;
      app.run("INSERT OR IGNORE INTO versions VALUES (?, ?, ?)", event.id, id, JSON.stringify(event));
      const rows = app.all("SELECT event FROM versions WHERE subscription = ? ORDER BY rowid", id);
      app.saveSubscription(app.newest(rows.map((row) => JSON.parse(row.event))).data.object);
    },

    handle(event) {
      const { object } = event.data;
      if (/^customer\.subscription\.(created|updated|deleted)$/.test(event.type)) app.saveVersion(event);
      else if (event.type === "invoice.paid") app.saveInvoice(object);
      else if (event.type === "invoice_payment.paid") app.savePayment(object);
      else if (object.object === "refund" || object.object === "dispute") {
        // Nothing follows a settled status, so whatever comes after one is late.
        const known = app.get("SELECT status FROM reversals WHERE id = ?", object.id);
        if (!SETTLED.includes(known?.status)) app.saveReversal(object);
      }
    },

    receive: (event) => app.db.transaction(() => app.handle(event)).immediate(),
  };
}
