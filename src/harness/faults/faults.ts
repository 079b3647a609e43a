import type { Client } from "../../control/client/client.ts";
import type { Application } from "../app/application.ts";
import type { AppDependencies } from "../app/environment.ts";
import type { Hooks } from "../app/hooks.ts";
import { apiOutage } from "./api-outage.ts";
import { DatabaseCut } from "./database-cut.ts";
import { DatabaseOutage } from "./database-outage.ts";
import type { Fault } from "./fault.ts";
import { HookOutage } from "./hook-outage.ts";
import { Kill } from "./kill.ts";
import { serviceOutage } from "./service-outage.ts";
import { Supervisor } from "./supervisor.ts";

/** Every fault of a run. One that is listed here is undone by `heal`, and when the run ends. */
export function createFaults(given: AppDependencies & { app: Application | undefined; hooks: Hooks; sim: Client }) {
  const { settings, environment, app } = given;
  const [kill, supervisor] = [new Kill(app), new Supervisor(given)];
  const outage = settings.app.break ? new HookOutage(given.hooks, given) : new DatabaseOutage(given, supervisor);
  const cut = new DatabaseCut(environment.relay);
  const others = { outage, cut, services: serviceOutage(environment.outgoing), api: apiOutage(given.sim) };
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
    supervisor,
    ...others,
    /** Whether the application itself can't work, so that its failing says nothing. */
    isDown: () => kill.isApplied() || outage.isApplied(),
    /** Whether the outage is a lock on a SQLite file, which a write may simply wait for. */
    isOutageALock: outage instanceof DatabaseOutage && outage.isLock,
    /** Whether it will be started again, should it have died. */
    isSupervised: () => outage instanceof DatabaseOutage && outage.isApplied(),
    /** Whether a payment may be unable to get through. */
    isAnyApplied: async () => (await Promise.all([kill, ...listed].map((fault) => fault.isApplied()))).includes(true),
    /** A number that rises whenever the application's work may have been cut short. */
    disturbances: () => (app?.ends ?? 0) + outage.changes + cut.count + environment.outgoing.refusals,

    /** Undoes them all, and leaves the application running with `secret`. */
    async heal(secret = given.handlers.home?.secret): Promise<void> {
      await kill.callOff();
      await undoAll(() => kill.undo(secret));
      await kill.undo(secret);
    },

    /** For the end of a run, when the application is started only if a repair needs it. */
    async close(): Promise<void> {
      if (outage instanceof DatabaseOutage) outage.forget();
      await undoAll(() => kill.undo(given.handlers.home?.secret)).finally(() => outage.forget());
    },
  };
}

export type Faults = ReturnType<typeof createFaults>;
