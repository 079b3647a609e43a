// What a database shows through the APIs. A release's readings are recorded beside its fixtures, and compared later.

export const PUBLIC_URL = "http://fixture.localhost";

export async function callApi(sim, { method = "POST", path, headers, body }) {
  const answer = await fetch(sim.url + path, { method, headers, body });
  return { status: answer.status, json: await answer.json() };
}

/** `calls` are reads and replays, so they change nothing. */
export async function readAll(sim, calls) {
  const { data } = await sim.deliveries.list({ limit: 1000 });
  const eventIds = [...new Set(data.map(({ event_id }) => event_id))];
  return {
    answers: await Promise.all(calls.map((call) => callApi(sim, call))),
    clock: await sim.clock.get(),
    endpoints: (await sim.endpoints.list()).data,
    payments: (await sim.payments.list()).data,
    refunds: (await sim.refunds.list()).data,
    summary: await sim.deliveries.summary(),
    events: await Promise.all(eventIds.map((id) => sim.events.get(id))),
  };
}

/** Lets all that was waiting happen, and gives what doesn't depend on new ids. `url` has to answer 200. */
export async function carryOn(sim, url) {
  for (const { id } of (await sim.endpoints.list()).data) await sim.endpoints.update(id, { url, enabled: true });
  await sim.clock.advance("4d");
  const { data } = await sim.deliveries.list({ limit: 1000 });
  const deliveries = await Promise.all(data.map(({ id }) => sim.deliveries.get(id)));
  return {
    clock: await sim.clock.get(),
    payments: (await sim.payments.list()).data,
    deliveries: deliveries.map(({ event_id, body, attempts, ...delivery }) => ({
      ...delivery,
      attempts: attempts.map(({ at, status_code }) => [at, status_code]),
    })),
  };
}
