import type { AppDependencies } from "../app/environment.ts";
import type { Fault } from "./fault.ts";
import type { Supervisor } from "./supervisor.ts";

export const LOST_CONNECTION = "a lost connection to its database";

/** The relay refuses the application's connections, or its SQLite file lets reads through and fails writes. */
export class DatabaseOutage implements Fault {
  readonly needsApplication = false;
  /** How often it has begun or ended. */
  changes = 0;
  #restore: (() => void) | undefined;

  constructor(
    private readonly dependencies: AppDependencies,
    private readonly supervisor: Supervisor,
  ) {}

  get isLock(): boolean {
    return this.dependencies.environment.database?.address.kind === "sqlite";
  }

  isApplied(): boolean {
    return this.#restore !== undefined;
  }

  async apply(): Promise<void> {
    const { environment, settings } = this.dependencies;
    this.changes++;
    this.#restore ??= environment.relay?.refuse() ?? (await environment.database?.lock());
    settings.journal?.note("outage", `Its database ${this.isLock ? "is locked" : "is cut off"}`);
  }

  async undo(): Promise<void> {
    if (!this.isApplied()) return;
    this.forget();
    this.dependencies.settings.journal?.note("outage", "Its database is back");
    await this.supervisor.revive(this.isLock ? "a write to its locked database" : LOST_CONNECTION);
  }

  forget(): void {
    this.changes++;
    this.#restore?.();
    this.#restore = undefined;
  }
}
