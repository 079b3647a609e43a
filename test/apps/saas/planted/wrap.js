// Replaces one step of the service. The replacement gets the sound step, and then its arguments.
export function wrap(app, name, replacement) {
  const sound = app[name];
  app[name] = (...values) => replacement(sound, ...values);
}

// Changes some of what is stored about a subscription.
export const misread = (app, changes) =>
  wrap(app, "rowOf", (sound, subscription) => {
    const row = sound(subscription);
    const stored = app.get("SELECT * FROM subscriptions WHERE id = ?", row.id);
    return { ...row, ...changes(subscription, row, stored) };
  });

// Acknowledges some events, and does nothing with them.
export const drop = (app, test) => wrap(app, "handle", (sound, event) => (test(event) ? undefined : sound(event)));

// Grants no credits for some invoices.
export const withhold = (app, test) => wrap(app, "periodLine", (sound, invoice) => !test(invoice) && sound(invoice));

// Does something more with one type of event, in a design whose `handle` is synchronous.
export const after = (app, type, work) =>
  wrap(app, "handle", (sound, event) => {
    sound(event);
    if (event.type === type) work(event.data.object);
  });
