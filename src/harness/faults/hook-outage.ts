import { spawnSync } from "node:child_process";
import { LIMITS } from "../../shared/limits.ts";
import type { AppDependencies } from "../app/environment.ts";
import { requestIn } from "../app/hook-text.ts";
import type { Hooks } from "../app/hooks.ts";
import { settingName } from "../app/settings.ts";
import { outputOf } from "../app/shell.ts";
import type { Fault } from "./fault.ts";

const REQUEST_SCRIPT = "const [, method, url] = process.argv; await fetch(url, { method, redirect: 'manual' })";

/** The `break` and `repair` hooks. What has been broken is repaired on every way out. */
export class HookOutage implements Fault {
  /** Set while something is broken. */
  #dismissLastResort: (() => void) | undefined;

  constructor(
    private readonly hooks: Hooks,
    private readonly dependencies: AppDependencies,
  ) {}

  get needsApplication(): boolean {
    return requestIn(this.dependencies.settings.app.repair) !== undefined;
  }

  isApplied(): boolean {
    return this.#dismissLastResort !== undefined;
  }

  async apply(): Promise<void> {
    const { onExit } = await import("signal-exit");
    this.dependencies.waiting.signal.throwIfAborted();
    // From before it runs, since a break that fails half-way may have broken something.
    this.#dismissLastResort ??= onExit(() => this.#repairAtExit());
    await this.#run("break");
    this.dependencies.settings.journal?.note("outage", "Its dependency is broken");
  }

  async undo(): Promise<void> {
    await this.#run("repair");
    this.dependencies.settings.journal?.note("outage", "Its dependency is repaired");
    this.forget();
  }

  forget(): void {
    this.#dismissLastResort?.();
    this.#dismissLastResort = undefined;
  }

  async #run(role: "break" | "repair"): Promise<void> {
    const { settings } = this.dependencies;
    const hook = settings.app[role];
    if (typeof hook !== "string") return void (await hook?.());
    outputOf(
      await this.hooks.run(settingName(settings, role), hook, { isRepair: role === "repair", mayRedirect: true }),
    );
  }

  /** The process is ending and can't wait for anything, so this blocks. */
  #repairAtExit(): void {
    const { app, projectFolder } = this.dependencies.settings;
    if (typeof app.repair !== "string") return void app.repair?.();
    const request = requestIn(app.repair);
    const options = {
      cwd: projectFolder,
      env: { ...process.env, ...this.dependencies.environment.variables() },
      stdio: "ignore",
      timeout: app.hook_timeout ?? LIMITS.requestHookMs,
    } as const;
    if (!request) spawnSync(app.repair, { ...options, shell: true });
    else
      spawnSync(
        process.execPath,
        ["--input-type=module", "-e", REQUEST_SCRIPT, request.method, this.hooks.targetOf("repair", request).bare],
        options,
      );
  }
}
