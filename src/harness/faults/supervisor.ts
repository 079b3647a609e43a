import { whyGone } from "../app/alive.ts";
import type { Application } from "../app/application.ts";
import type { AppDependencies } from "../app/environment.ts";

/** Starts an application again that has died of something that was done to its database or its services. */
export class Supervisor {
  /** What it has died of, oldest first. */
  readonly deaths: { cause: string; output: string[] }[] = [];

  constructor(private readonly dependencies: AppDependencies & { app: Application | undefined }) {}

  /** Without a `cause` nothing is noted. With `looksClosely`, it waits for a death that may be just under way. */
  async revive(cause: string | undefined, looksClosely = true): Promise<void> {
    const { app, handlers } = this.dependencies;
    if (!app?.isStarted || !handlers.home) return;
    if (!(await whyGone(this.dependencies, handlers.home, { wasCut: looksClosely }))) return;
    if (cause) this.deaths.push({ cause, output: app.lastLines() });
    await app.kill();
    await app.start();
  }
}
