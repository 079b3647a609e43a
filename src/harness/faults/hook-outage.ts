import { spawnSync } from "node:child_process";
import type { Hook } from "../../shared/config/app.ts";
import { type HookStep, requestIn, stepOf } from "../../shared/config/steps.ts";
import { LIMITS } from "../../shared/limits.ts";
import { parseTarget } from "../../shared/target.ts";
import type { AppDependencies } from "../app/environment.ts";
import type { Hooks } from "../app/hooks.ts";
import type { Fault } from "./fault.ts";

const REQUEST_SCRIPT = "const [, method, url] = process.argv; await fetch(url, { method, redirect: 'manual' })";

const stepsOf = (hook: Hook | undefined): HookStep[] =>
  typeof hook === "string" ? [stepOf(hook)] : Array.isArray(hook) ? hook : [];

/** The `break` and `repair` hooks. What has been broken is repaired on every way out. */
export class HookOutage implements Fault {
  /** How often it has begun or ended. */
  changes = 0;
  /** Set while something is broken. */
  #dismissLastResort: (() => void) | undefined;

  constructor(
    private readonly hooks: Hooks,
    private readonly dependencies: AppDependencies,
  ) {}

  get needsApplication(): boolean {
    return stepsOf(this.dependencies.settings.app.repair).some(({ request, submit }) => request ?? submit);
  }

  isApplied(): boolean {
    return this.#dismissLastResort !== undefined;
  }

  async apply(): Promise<void> {
    const { onExit } = await import("signal-exit");
    this.dependencies.waiting.signal.throwIfAborted();
    // From before it runs, since a break that fails half-way may have broken something.
    this.#dismissLastResort ??= onExit(() => this.#repairAtExit());
    this.changes++;
    await this.hooks.perform("break");
    this.dependencies.settings.journal?.note("outage", "Its dependency is broken");
  }

  async undo(): Promise<void> {
    await this.hooks.perform("repair");
    this.dependencies.settings.journal?.note("outage", "Its dependency is repaired");
    this.forget();
  }

  forget(): void {
    this.changes++;
    this.#dismissLastResort?.();
    this.#dismissLastResort = undefined;
  }

  /** The process is ending and can't wait for anything, so this blocks, and a request goes bare. */
  #repairAtExit(): void {
    const { app, projectFolder } = this.dependencies.settings;
    if (typeof app.repair === "function") return void app.repair();
    const options = {
      cwd: projectFolder,
      env: { ...process.env, ...this.dependencies.environment.variables() },
      stdio: "ignore",
      timeout: app.hook_timeout ?? LIMITS.requestHookMs,
    } as const;
    for (const step of stepsOf(app.repair)) {
      const request = requestIn(step.request);
      const words = request && [request.method, parseTarget(this.hooks.urlOf("repair", request)).bare];
      if (words) spawnSync(process.execPath, ["--input-type=module", "-e", REQUEST_SCRIPT, ...words], options);
      else if (step.run) spawnSync(step.run, { ...options, shell: true });
    }
  }
}
