import { randomUUID } from "node:crypto";
import type { GatewayEvent } from "../../gateways/event.ts";
import type { Command } from "../../gateways/model/command.ts";
import type { OwnClock } from "../../gateways/model/own-clock.ts";

import type { Context } from "../context.ts";
import type { Commands } from "./commands.ts";
import type { LentClocks } from "./state.ts";
import type { Timers } from "./timers.ts";

/** Clocks for the harness's subscribers. They last for one process, and nothing but the harness moves them. */
export function ownClocks({ store, commits, state }: Context, clocks: LentClocks, commands: Commands, timers: Timers) {
  return {
    state,
    add(startsAt: number, clock: OwnClock): string {
      const id = `own_${randomUUID()}`;
      commits.now(() => store.clock.setTimeOn(id, startsAt));
      clocks.all.set(id, clock);
      return id;
    },
    /** Its objects stay, since the application may still ask for them. */
    forget: (id: string) => void clocks.all.delete(id),
    /** Whoever subscribes meanwhile goes onto this clock, so only one can be lent at a time. */
    lend<T>(id: string, work: () => Promise<T>): Promise<T> {
      clocks.lent = id;
      return work().finally(() => {
        clocks.lent = undefined;
      });
    },
    nextDueAt: (id: string) => store.timers.firstOn(id)?.dueAt ?? Infinity,
    step: (id: string, to: number) => timers.step(id, to),
    run: <T>(command: Command<T>) => commands.run(command),
    /** The events that a command would make. Nothing is changed. */
    eventsOf: (command: Command<unknown>): Promise<GatewayEvent[]> =>
      commands.run((state, now) => {
        const { writes } = command(state, now);
        return { writes: [], answer: writes.flatMap((write) => ("events" in write && write.events) || []) };
      }),
  };
}

export type OwnClocks = ReturnType<typeof ownClocks>;
