import type { Hook, Probed } from "../../shared/config/app.ts";
import { type HookRequest, requestIn } from "../../shared/config/steps.ts";
import { badInput, cannotRun, HookladderError, messageOf } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { USER_AGENT } from "../../shared/package-info.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { parseTarget, type Target } from "../../shared/target.ts";
import { excerpt } from "../../shared/text.ts";
import { formatSpan } from "../../shared/time.ts";
import type { Answer } from "../../transport/answer.ts";
import type { OutgoingRequest } from "../../transport/connection.ts";
import { requestOnce } from "../../transport/request.ts";
import { requireLocal } from "../network/locality.ts";
import { gistOf } from "../verdict/reply.ts";
import type { Application } from "./application.ts";
import type { AppDependencies } from "./environment.ts";
import { urlOf } from "./hook-text.ts";
import type { Group } from "./process-group.ts";
import { settingName } from "./settings.ts";
import { type HookResult, outputOf, runShell } from "./shell.ts";
import { type Arrival, Browser, type BrowserRequest } from "./steps/browser.ts";
import { asVariables, type Values } from "./steps/requests.ts";
import { playSteps, type StepsResult } from "./steps/steps.ts";
import { Visitor } from "./steps/visitor.ts";

/** Enough to hide their latency, and few enough for a development server. */
export const HOOKS_AT_ONCE = 12;

export interface HookCall {
  /** More variables, for this call. */
  values?: Record<string, string>;
  /** Default: a new one. */
  visitor?: Visitor;
  /** A repair has to finish whatever happens, and what it starts has to stay. */
  isRepair?: boolean;
  /** Whether a redirect shows that it worked, as one to a checkout page does. */
  mayRedirect?: boolean;
  /** Whether the last step saves null for what it doesn't find. */
  mayFindNothing?: boolean;
  /** Sees each request as it leaves, and may change it. */
  edit?(request: BrowserRequest): BrowserRequest;
}

/** Runs the user's shell commands, requests and steps. */
export class Hooks {
  readonly #leftRunning: Group[] = [];
  readonly #checkedOrigins = new Map<string, Promise<void>>();
  /** By `setup` and `seed`, for every later hook. */
  readonly #saved: Values = {};

  constructor(private readonly dependencies: AppDependencies & { app: Application | undefined }) {}

  /** It throws when the hook couldn't be run at all. One that ran and said no is a result with a `failure`. */
  async run(role: string, hook: Hook<never>, call: HookCall = {}): Promise<StepsResult> {
    const { environment, app } = this.dependencies;
    const { visitor = new Visitor(), mayRedirect = false } = call;
    const values = {
      ...environment.variables(),
      ...this.#saved,
      HOOKLADDER_EMAIL: visitor.email,
      HOOKLADDER_USERNAME: visitor.username,
      ...visitor.saved,
      ...call.values,
    };
    const named = typeof hook === "string" ? role : undefined;
    const browser = new Browser(
      visitor,
      (target, request) => this.#ask(named, target, request, call),
      this.#origin,
      call.edit,
    );
    app?.output.endRequest();
    const running =
      typeof hook === "string"
        ? this.#runLine(role, hook, asVariables(values), browser, call)
        : playSteps(role, hook, values, {
            browser,
            mayRedirect,
            mayFindNothing: call.mayFindNothing,
            query: async (sql, all) => (await environment.database?.query(sql, all)) ?? [],
            onSave: (saved) => environment.masker.hideSaved(asVariables(saved)),
            urlOf: (address, variables) => urlOf(address, this.#origin, variables),
            shell: (command, variables) => this.#shell("step's", command, variables, call),
          });
    const result = await running.catch((error) => {
      if (error instanceof HookladderError) error.message = environment.mask(error.message);
      throw error;
    });
    return { ...result, failure: result.failure && environment.mask(result.failure) };
  }

  /** What a hook about one order is given. `named` has the order under the application's own name for it. */
  callAbout({ external_id: key, payment_id, endpoint }: Probed): HookCall & { named: Probed } {
    const { buyers, handlers } = this.dependencies;
    const { name: external_id = key, visitor } = buyers.get(key || payment_id) ?? {};
    const secret = handlers.get(endpoint)?.secret;
    const values = {
      HOOKLADDER_EXTERNAL_ID: external_id,
      HOOKLADDER_PAYMENT_ID: payment_id,
      HOOKLADDER_ENDPOINT: endpoint,
      ...(secret !== undefined && { HOOKLADDER_SECRET: secret }),
    };
    return { values, visitor, named: { external_id, payment_id, endpoint } };
  }

  async advance(order: Probed): Promise<void> {
    const [{ advance }, { named, ...call }] = [this.dependencies.settings.app, this.callAbout(order)];
    if (typeof advance === "function") await advance(named);
    else if (advance) outputOf(await this.run("app.advance", advance, { ...call, mayRedirect: true }));
  }

  /** Opens a page of the application, as a browser would. */
  async visit(path: string, visitor = new Visitor()): Promise<Arrival> {
    const browser = new Browser(
      visitor,
      (target, request) => this.#ask("the buyer's return", target, request, {}),
      this.#origin,
    );
    const request = { method: "GET", url: `${this.#origin}${path}`, headers: { accept: "text/html, */*" }, body: "" };
    return browser.visit(request);
  }

  /** What these hooks save is there for every later one. */
  async prepare(name: "setup" | "seed"): Promise<void> {
    const { settings, environment } = this.dependencies;
    if (settings.app[name]) settings.onProgress?.(`Running ${settingName(settings, name)}`);
    const saved = await this.perform(name);
    environment.masker.hideSecretsIn(asVariables(saved));
    Object.assign(this.#saved, saved);
  }

  /** Runs the hook of that name, if there is one, and throws unless it worked. Gives what its steps have saved. */
  async perform(name: "setup" | "seed" | "break" | "repair"): Promise<Values> {
    const { settings } = this.dependencies;
    const hook = settings.app[name];
    if (hook === undefined || typeof hook === "function") {
      await hook?.();
      return {};
    }
    const result = await this.run(settingName(settings, name), hook, {
      isRepair: name === "repair",
      mayRedirect: true,
    });
    outputOf(result);
    return result.saved;
  }

  /** Ends what commands have left running, or lets it be. */
  close(endsLeftovers: boolean): void {
    for (const group of this.#leftRunning.splice(0)) {
      if (endsLeftovers) group.kill();
      group.release();
    }
  }

  urlOf(role: string, { address }: HookRequest, env = this.dependencies.environment.variables()): string {
    try {
      return urlOf(address, this.#origin, env);
    } catch (error) {
      throw badInput(`${role}: ${messageOf(error)}`);
    }
  }

  get #origin(): string | undefined {
    const { principal } = this.dependencies.handlers;
    return principal && parseTarget(principal.url).origin;
  }

  /** A hook of one line. As a request, it follows no redirect. */
  async #runLine(
    role: string,
    line: string,
    env: Record<string, string>,
    browser: Browser,
    call: HookCall,
  ): Promise<StepsResult> {
    const request = requestIn(line);
    if (!request) return { ...(await this.#shell(role, line, env, call)), saved: {}, trail: [], urls: [] };
    const [{ method }, url] = [request, this.urlOf(role, request, env)];
    const { status, body, location } = await browser.fetch({
      method,
      url,
      headers: { accept: "application/json, */*" },
      body: "",
    });
    const isFine = isSuccess(status) || (call.mayRedirect && location !== null);
    const asked = `${method} ${excerpt(parseTarget(url).path)}`;
    const answered = `answered ${status}${location ? `, to ${excerpt(location)}` : body ? `: ${gistOf(body)}` : "."}`;
    return {
      output: body?.trim() ?? "",
      failure: isFine ? undefined : `${role} (${asked}) ${answered}`,
      saved: {},
      trail: [
        `${asked} ${answered}${location?.startsWith("/") ? ". Only a step follows that, so write the hook as a list." : ""}`,
      ],
      urls: location ? [location] : [],
      answer: { status, wasRedirected: location !== null },
    };
  }

  #shell(role: string, command: string, env: Record<string, string>, { isRepair }: HookCall): Promise<HookResult> {
    const { settings, waiting, environment } = this.dependencies;
    const own = {
      env: environment.intercepted(env),
      signal: waiting.signal,
      adopt: (group: Group) => void this.#leftRunning.push(group),
    };
    // What a repair starts outlives the run, and so the run's proxy.
    return runShell(role, command, {
      folder: settings.projectFolder,
      limitMs: settings.app.hook_timeout,
      ...(isRepair ? { env } : own),
    });
  }

  /** Without a `role`, the caller says whose request it was. */
  async #ask(
    role: string | undefined,
    target: Target,
    request: OutgoingRequest,
    { isRepair }: HookCall,
  ): Promise<Answer> {
    const { settings, transport, waiting, app } = this.dependencies;
    if (!settings.app.allow_remote) {
      if (!this.#checkedOrigins.has(target.origin))
        this.#checkedOrigins.set(target.origin, requireLocal(target.origin));
      await this.#checkedOrigins.get(target.origin);
    }
    const deadlineMs = settings.app.hook_timeout ?? LIMITS.requestHookMs;
    const answer = await requestOnce(
      target,
      { ...request, headers: { "user-agent": USER_AGENT, ...request.headers } },
      { ...transport, watcher: undefined, deadlineMs, keptBytes: LIMITS.hookAnswerBytes },
      isRepair ? undefined : waiting.signal,
    );
    const { error } = answer;
    if (!error) return answer;
    const line = `${request.method} ${excerpt(target.path)}`;
    const why = error.code === "timeout" ? ` within ${formatSpan(deadlineMs)}.` : `. ${error.message}`;
    throw cannotRun(
      "command_failed",
      `${role ? `${role} (${line})` : line} got no answer${app?.isStarted === false ? "." : why}`,
    );
  }
}
