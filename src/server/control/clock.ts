import * as requests from "../../control/requests.ts";
import type { Engine } from "../../engine/engine.ts";
import { type Route, route } from "../route.ts";

export function clockRoutes({ clock, reset, settings }: Engine): Route[] {
  /** Months take a draft's time more, so that the last renewal in them is also paid. */
  async function advance({ months, ms }: { months: number; ms: number }) {
    if (months === 0) return clock.advance((now) => now + ms);
    const { calendarAdd } = await import("../../shared/calendar.ts");
    const draftMs = settings.gateway.model.subscriptions?.draftMs ?? 0;
    return clock.advance((now) => calendarAdd(now, months, "month") + ms + draftMs);
  }
  return [
    route("GET /clock", "Read the clock", { gives: "clock", handle: () => clock.read() }),
    route("PATCH /clock", "Set the speed", {
      body: requests.speedChange,
      gives: "clock",
      handle: ({ body }) => clock.setSpeed(body.speed),
    }),
    route("POST /clock/advance", "Move time on, sending all that falls due", {
      body: requests.advance,
      gives: "clock",
      handle: ({ body }) => advance(body.by),
    }),
    route("POST /clock/next", "Go to the next due time", {
      gives: "clock",
      handle: () => clock.next(),
    }),
    route("POST /clock/drain", "Advance until every delivery is final or held", {
      gives: "clock",
      handle: () => clock.drain(),
    }),
    route("POST /reset", "Clear payments, log, faults and graces, and return to wall time", {
      gives: "clock",
      handle() {
        reset();
        return clock.read();
      },
    }),
  ];
}
