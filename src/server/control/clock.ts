import * as requests from "../../control/requests.ts";
import type { Engine } from "../../engine/engine.ts";
import { type Route, route } from "../route.ts";

export function clockRoutes({ clock, reset }: Engine): Route[] {
  return [
    route({ method: "GET", url: "/clock", summary: "Read the clock", gives: "clock", handle: () => clock.read() }),
    route({
      method: "PATCH",
      url: "/clock",
      summary: "Set the speed",
      body: requests.speedChange,
      gives: "clock",
      handle: ({ body }) => clock.setSpeed(body.speed),
    }),
    route({
      method: "POST",
      url: "/clock/advance",
      summary: "Move time on, sending all that falls due",
      body: requests.advance,
      gives: "clock",
      handle: ({ body }) => clock.advance(body.by),
    }),
    route({
      method: "POST",
      url: "/clock/next",
      summary: "Go to the next due time",
      gives: "clock",
      handle: () => clock.next(),
    }),
    route({
      method: "POST",
      url: "/clock/drain",
      summary: "Advance until every delivery is final or held",
      gives: "clock",
      handle: () => clock.drain(),
    }),
    route({
      method: "POST",
      url: "/reset",
      summary: "Clear payments, log, faults and graces, and return to wall time",
      gives: "clock",
      handle() {
        reset();
        return clock.read();
      },
    }),
  ];
}
