import { spawnSync } from "node:child_process";
import { LIMITS } from "../../shared/limits.ts";
import { requestIn } from "./hook-text.ts";
import type { HookSurroundings, Hooks } from "./hooks.ts";
import { settingName } from "./settings.ts";
import { outputOf } from "./shell.ts";

const REQUEST_SCRIPT = "const [, method, url] = process.argv; await fetch(url, { method, redirect: 'manual' })";

/** The `break` and `repair` hooks. What has been broken is repaired on every way out. */
export class Outage {
  readonly #hooks: Hooks;
  readonly #around: HookSurroundings;
  /** Set while something is broken. */
  #dismissLastResort: (() => void) | undefined;

  constructor(hooks: Hooks, around: HookSurroundings) {
    this.#hooks = hooks;
    this.#around = around;
  }

  get isBroken(): boolean {
    return this.#dismissLastResort !== undefined;
  }

  async break(): Promise<void> {
    const { onExit } = await import("signal-exit");
    this.#around.waiting.signal.throwIfAborted();
    // From before it runs, since a break that fails half-way may have broken something.
    this.#dismissLastResort ??= onExit(() => this.#repairAtExit());
    await this.#run("break");
    this.#around.settings.journal?.note("outage", "Its dependency is broken");
  }

  async repair(): Promise<void> {
    await this.#run("repair");
    this.#around.settings.journal?.note("outage", "Its dependency is repaired");
    this.forget();
  }

  forget(): void {
    this.#dismissLastResort?.();
    this.#dismissLastResort = undefined;
  }

  async #run(role: "break" | "repair"): Promise<void> {
    const { settings } = this.#around;
    const hook = settings.app[role];
    if (typeof hook !== "string") return void (await hook?.());
    outputOf(
      await this.#hooks.run(settingName(settings, role), hook, { isRepair: role === "repair", mayRedirect: true }),
    );
  }

  /** The process is ending and can't wait for anything, so this blocks. */
  #repairAtExit(): void {
    const { app, projectFolder } = this.#around.settings;
    if (typeof app.repair !== "string") return void app.repair?.();
    const request = requestIn(app.repair);
    const options = {
      cwd: projectFolder,
      env: { ...process.env, ...this.#around.env() },
      stdio: "ignore",
      timeout: app.hook_timeout ?? LIMITS.requestHookMs,
    } as const;
    if (!request) spawnSync(app.repair, { ...options, shell: true });
    else
      spawnSync(
        process.execPath,
        ["--input-type=module", "-e", REQUEST_SCRIPT, request.method, this.#hooks.targetOf("repair", request).bare],
        options,
      );
  }
}
