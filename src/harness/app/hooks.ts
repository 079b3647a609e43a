import { badInput, cannotRun, messageOf } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { USER_AGENT } from "../../shared/package-info.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { parseTarget, type Target } from "../../shared/target.ts";
import { excerpt } from "../../shared/text.ts";
import { formatSpan } from "../../shared/time.ts";
import { requestOnce } from "../../transport/request.ts";
import { requireLocal } from "../network/locality.ts";
import { gistOf } from "../verdict/reply.ts";
import type { Application } from "./application.ts";
import type { AppDependencies } from "./environment.ts";
import { type HookRequest, requestIn, urlOf } from "./hook-text.ts";
import type { Group } from "./process-group.ts";
import { type HookResult, runShell } from "./shell.ts";

/** Enough to hide their latency, and few enough for a development server. */
export const HOOKS_AT_ONCE = 4;

interface HookCall {
  /** More variables, for this call. */
  values?: Record<string, string>;
  /** A repair has to finish whatever happens, and what it starts has to stay. */
  isRepair?: boolean;
  /** Whether a redirect shows that it worked, as one to a checkout page does. */
  mayRedirect?: boolean;
}

/** Runs the user's shell commands and requests. */
export class Hooks {
  readonly #leftRunning: Group[] = [];
  readonly #checkedOrigins = new Map<string, Promise<void>>();

  constructor(private readonly dependencies: AppDependencies & { app: Application | undefined }) {}

  /** It throws when the hook couldn't be run at all. One that ran and said no is a result with a `failure`. */
  async run(role: string, hook: string, call: HookCall = {}): Promise<HookResult> {
    const { settings, waiting, environment } = this.dependencies;
    const env = { ...environment.variables(), ...call.values };
    const signal = call.isRepair ? undefined : waiting.signal;
    const request = requestIn(hook);
    const adopt = call.isRepair ? undefined : (group: Group) => void this.#leftRunning.push(group);
    const { output, failure } = request
      ? await this.#request(role, request, env, call, signal)
      : await runShell(role, hook, {
          folder: settings.projectFolder,
          env,
          limitMs: settings.app.hook_timeout,
          signal,
          adopt,
        });
    return { output, failure: failure && environment.mask(failure) };
  }

  /** Ends what commands have left running, or lets it be. */
  close(endsLeftovers: boolean): void {
    for (const group of this.#leftRunning.splice(0)) {
      if (endsLeftovers) group.kill();
      group.release();
    }
  }

  targetOf(role: string, { address }: HookRequest, env = this.dependencies.environment.variables()): Target {
    const { principal } = this.dependencies.handlers;
    try {
      return parseTarget(urlOf(address, principal && parseTarget(principal.url).origin, env));
    } catch (error) {
      throw badInput(`${role}: ${messageOf(error)}`);
    }
  }

  async #request(
    role: string,
    request: HookRequest,
    env: Record<string, string>,
    { mayRedirect }: HookCall,
    signal: AbortSignal | undefined,
  ): Promise<HookResult> {
    const { settings, transport, environment } = this.dependencies;
    const { app } = settings;
    const target = this.targetOf(role, request, env);
    if (!app.allow_remote) {
      if (!this.#checkedOrigins.has(target.origin))
        this.#checkedOrigins.set(target.origin, requireLocal(target.origin));
      await this.#checkedOrigins.get(target.origin);
    }
    const outgoing = {
      method: request.method,
      headers: { Accept: "application/json, */*", "User-Agent": USER_AGENT },
      body: "",
    };
    const deadlineMs = app.hook_timeout ?? LIMITS.requestHookMs;
    const { status, body, error, location } = await requestOnce(
      target,
      outgoing,
      { ...transport, watcher: undefined, deadlineMs },
      signal,
    );
    const asked = `${role} (${request.method} ${excerpt(target.path)})`;
    if (error && this.dependencies.app?.isStarted === false)
      throw cannotRun("command_failed", `${asked} got no answer.`);
    if (error)
      throw cannotRun(
        "command_failed",
        environment.mask(
          `${asked} got no answer${error.code === "timeout" ? ` within ${formatSpan(deadlineMs)}.` : `. ${error.message}`}`,
        ),
      );
    const isFine = isSuccess(status) || (mayRedirect && location !== null);
    const said = location ? `, to ${excerpt(location)}` : body ? `: ${gistOf(body)}` : ".";
    return { output: body?.trim() ?? "", failure: isFine ? undefined : `${asked} answered ${status}${said}` };
  }
}
