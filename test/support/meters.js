// A kind of object for tests: a meter that ticks every day, on the main clock or on one of its own.
import { conflict, notFound } from "../../src/shared/errors.ts";

export const DAY = 86_400_000;

const eventOf = (type, { id, body }, at) => {
  const eventId = `evt_${id}_${type}_${body.ticks}`;
  return { id: eventId, type, payload: { id: eventId, type, meter: id, ticks: body.ticks, at } };
};

const create =
  ({ id, parent = null, clock = null, starts, every = DAY, stops }) =>
  (state) => {
    if (state.object("meter", id)) throw conflict("exists", `There is a meter ${id}.`);
    const now = starts ?? state.timeOn(clock);
    const object = { id, kind: "meter", mode: "test", parentId: parent, clockId: clock, body: { ticks: 0, every } };
    const timers = { tick: now + every, ...(stops && { stop: now + stops }) };
    const newClock = starts === undefined ? [] : [{ newClock: { id: clock, now } }];
    return { writes: [...newClock, { object, timers }], answer: object };
  };

export const meters = {
  name: "meter",

  onTimer(name, meter, _, now) {
    if (name === "stop") return [{ object: meter, events: [eventOf("stop", meter, now)], timers: { tick: null } }];
    const object = { ...meter, body: { ...meter.body, ticks: meter.body.ticks + 1 } };
    return [{ object, events: [eventOf("tick", object, now)], timers: { tick: now + meter.body.every } }];
  },

  routes(app, host) {
    app.post("/meters", ({ body, headers: { "idempotency-key": key } }) =>
      host.run(create(body), key && { mode: "test", key, request: body }),
    );
    app.get("/meters", ({ query }) => host.state.objects({ kind: "meter", mode: query.mode, parentId: query.parent }));
    app.get("/meters/:id", ({ params: { id } }) => {
      const meter = host.state.object("meter", id);
      if (!meter) throw notFound(`No meter ${id}.`);
      return { ...meter.body, now: host.state.timeOn(meter.clockId) };
    });
    app.post("/clocks/:id", async ({ params, body }) => {
      await host.advanceClock(params.id, body.to);
      return { now: host.state.timeOn(params.id) };
    });
  },
};
