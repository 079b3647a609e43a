import type { Client } from "../../control/client/client.ts";
import type { Application } from "../app/application.ts";
import type { AppDependencies } from "../app/environment.ts";
import type { Hooks } from "../app/hooks.ts";
import { apiOutage } from "./api-outage.ts";
import type { Fault } from "./fault.ts";
import { HookOutage } from "./hook-outage.ts";
import { Kill } from "./kill.ts";

/** Every fault of a run. One that is listed here is undone by `heal`, and when the run ends. */
export function createFaults(given: AppDependencies & { app: Application | undefined; hooks: Hooks; sim: Client }) {
  const kill = new Kill(given.app);
  const others = { outage: new HookOutage(given.hooks, given), api: apiOutage(given.sim) };
  const listed: Fault<never>[] = Object.values(others);

  async function undoAll(beforeNeedingApplication: () => Promise<void>): Promise<void> {
    for (const fault of listed.toSorted((a, b) => Number(a.needsApplication ?? 0) - Number(b.needsApplication ?? 0))) {
      if (!(await fault.isApplied())) continue;
      if (fault.needsApplication) await beforeNeedingApplication();
      await fault.undo();
    }
  }

  return {
    kill,
    ...others,
    /** Whether the application itself can't work, so that its failing says nothing. */
    isDown: () => kill.isApplied() || others.outage.isApplied(),
    /** Whether a payment may be unable to get through. */
    isAnyApplied: async () => (await Promise.all([kill, ...listed].map((fault) => fault.isApplied()))).includes(true),

    /** Undoes them all, and leaves the application running with `secret`. */
    async heal(secret = given.handlers.home?.secret): Promise<void> {
      await kill.callOff();
      await undoAll(() => kill.undo(secret));
      await kill.undo(secret);
    },

    /** For the end of a run, when the application is started only if a repair needs it. */
    close: () => undoAll(() => kill.undo(given.handlers.home?.secret)).finally(() => others.outage.forget()),
  };
}

export type Faults = ReturnType<typeof createFaults>;
