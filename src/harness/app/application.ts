import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { AppSettings } from "../../shared/config/app.ts";
import { requestIn } from "../../shared/config/steps.ts";
import { cannotRun, HookladderError, messageOf } from "../../shared/errors.ts";
import { isSuccess } from "../../shared/status-codes.ts";
import { parseTarget, type Target } from "../../shared/target.ts";
import { formatSpan, MINUTE_MS, SECOND_MS } from "../../shared/time.ts";
import { stopwatchMs } from "../../shared/timers.ts";
import { requestOnce } from "../../transport/request.ts";
import { whyNotListening } from "../network/reachable.ts";
import { Waiting } from "../waiting.ts";
import type { AppDependencies } from "./environment.ts";
import { urlOf } from "./hook-text.ts";
import { Output } from "./output.ts";
import { type Group, startGroup } from "./process-group.ts";

const DEFAULT_READY_MS = MINUTE_MS;
/** For a graceful stop, before it is killed. */
const STOP_MS = 5 * SECOND_MS;
/** For the kernel to close a killed process's sockets and pipes. */
const AFTER_KILL_MS = 3 * SECOND_MS;
const READY_GAP_MS = 25;

const unwritable = (path: string | undefined, error: unknown) =>
  cannotRun("report_unwritable", `--app-log: can't write ${path}: ${messageOf(error)}`);

interface Running {
  group: Group;
  env: Record<string, string>;
  /** Set once it has exited. */
  how?: string;
}

/** The user's application, as a process that Hookladder starts and ends. */
export class Application {
  longestStartMs = 0;
  /** With those in which it never got ready. */
  starts = 0;
  /** How often it has been ended, or has been started after it had died. */
  ends = 0;
  /** Called after each start, once it is ready. */
  afterStart: (() => Promise<unknown>) | undefined;
  readonly #webhook: Target;
  readonly #logFile: number | undefined;
  readonly output = new Output((text) => this.dependencies.environment.mask(text));
  #running: Running | undefined;

  readonly #explained = new WeakSet<Error>();

  constructor(
    private readonly command: string,
    webhookUrl: string,
    private readonly dependencies: AppDependencies,
  ) {
    this.#webhook = parseTarget(webhookUrl);
    this.#logFile =
      dependencies.settings.appLog === undefined ? undefined : Application.#openLog(dependencies.settings.appLog);
  }

  static #openLog(path: string): number {
    try {
      mkdirSync(dirname(path), { recursive: true });
      return openSync(path, "w");
    } catch (error) {
      throw unwritable(path, error);
    }
  }

  /** Whether it is meant to be running. It may have died since. */
  get isStarted(): boolean {
    return this.#running !== undefined;
  }

  /** How it ended, if it did so by itself. */
  get death(): string | undefined {
    return this.#running?.how;
  }

  lastLines(): string[] {
    return this.output.lastLines();
  }

  /** Starts it, by default with its endpoint's current secret, unless it is running just so already. */
  async start(given: { env?: AppSettings["env"]; secret?: string; withinMs?: number } = {}): Promise<void> {
    const env = this.dependencies.environment.variables(given.secret, given.env);
    if (!this.death && isDeepStrictEqual(this.#running?.env, env)) return;
    await this.stop();
    await this.#launch(env, given.withinMs);
    await this.afterStart?.();
  }

  async #launch(env: Record<string, string>, withinMs: number | undefined): Promise<void> {
    const { settings, waiting, environment } = this.dependencies;
    waiting.signal.throwIfAborted();
    if (await this.#isListening()) {
      throw cannotRun(
        "port_in_use",
        `Something already listens at ${this.#webhook.origin}, where the application is to start. Stop it, or write webhook as a path and listen on $PORT.`,
      );
    }
    this.output.restart();
    const onOutput = (chunk: Buffer) => {
      this.output.add(chunk);
      settings.journal?.noteOutput(chunk);
      this.#log(chunk);
    };
    // Python would keep its log lines back, since they go to a pipe.
    const all = environment.intercepted({ PYTHONUNBUFFERED: "1", ...env });
    const running: Running = {
      env,
      group: await startGroup({
        command: this.command,
        folder: settings.projectFolder,
        env: all,
        endsStrays: true,
        onOutput,
      }),
    };
    this.#running = running;
    this.starts++;
    const exited = new AbortController();
    void running.group.exited.then(({ how }) => {
      running.how = how;
      if (this.#running === running) settings.journal?.note("process", `The application ended with ${how}`);
      exited.abort();
    });

    const limitMs = withinMs ?? settings.app.wait ?? DEFAULT_READY_MS;
    const startedAt = stopwatchMs();
    const giveUpAt = startedAt + limitMs;
    let cause: string | undefined;
    const isReadyOrGone = async () => {
      cause = await this.#whyNotReady(env, giveUpAt - stopwatchMs(), exited.signal);
      return cause === undefined || running.how !== undefined;
    };
    // One that is left half started would be taken for ready by the cleaning up.
    await waiting.untilStarted(isReadyOrGone, limitMs, READY_GAP_MS).catch(async (error) => {
      await this.kill();
      throw error;
    });
    const { how } = running;
    if (cause === undefined && how === undefined) {
      this.longestStartMs = Math.max(this.longestStartMs, stopwatchMs() - startedAt);
      settings.journal?.note("process", "The application has started");
      return;
    }
    await this.kill();
    const foreground = how === "exit code 0" ? " app.start has to keep running in the foreground." : "";
    throw how
      ? this.#failure("app_exited", `The application ended with ${how} before it was ready.${foreground}`)
      : this.#failure(
          "app_not_ready",
          `The application wasn't ready within ${formatSpan(limitMs)} (app.wait): ${cause}`,
        );
  }

  /** SIGTERM, and SIGKILL for what is left after a while. */
  async stop(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    running?.group.terminate();
    if (running && !running.how) this.dependencies.settings.journal?.note("process", "Stopped, with SIGTERM");
    await running?.group.closed(STOP_MS);
    await this.#end(running);
  }

  /** SIGKILL, which is sent before this returns. */
  kill(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    if (running && !running.how) this.dependencies.settings.journal?.note("process", "Killed, with SIGKILL");
    return this.#end(running);
  }

  freeze(isFrozen: boolean): void {
    this.#running?.group.freeze(isFrozen);
  }

  async close(): Promise<void> {
    await this.stop().finally(() => this.#logFile !== undefined && closeSync(this.#logFile));
  }

  /** An error that it may have caused, with what it last printed. */
  withLastOutput(error: unknown): unknown {
    const mayBeItsFault =
      error instanceof HookladderError &&
      ["command_failed", "command_output", "not_redirected", "handler_unreachable"].includes(error.code);
    if (!mayBeItsFault || this.#explained.has(error) || this.starts === 0) return error;
    const death = this.death ? `\nThe application has ended with ${this.death}.` : "";
    const explained = this.#failure(error.code, error.message + death);
    this.#explained.add(explained);
    return explained;
  }

  #failure(code: string, cause: string): HookladderError {
    const lines = this.lastLines();
    return cannotRun(
      code,
      [
        cause,
        lines.length > 0 ? "The application's last output:" : "The application printed nothing.",
        ...lines.map((line) => `  ${line}`),
      ].join("\n"),
    );
  }

  #log(chunk: Buffer): void {
    if (this.#logFile === undefined) return;
    try {
      writeFileSync(this.#logFile, this.dependencies.environment.mask(chunk.toString("latin1")), "latin1");
    } catch (error) {
      throw unwritable(this.dependencies.settings.appLog, error);
    }
  }

  async #end(running: Running | undefined): Promise<void> {
    if (!running) return;
    this.ends++;
    running.group.kill();
    await running.group.exited;
    await running.group.closed(AFTER_KILL_MS);
    running.group.release();
    // Not the run's own waiting, which an interruption would cut short.
    if (await new Waiting().until(async () => !(await this.#isListening()), AFTER_KILL_MS)) return;
    throw this.#failure(
      "port_in_use",
      `The application was killed, but its port is still busy at ${this.#webhook.origin}. app.start must not leave its process group, as a daemon or a detached container does.`,
    );
  }

  async #isListening(): Promise<boolean> {
    return (await whyNotListening(this.#webhook)) === undefined;
  }

  async #whyNotReady(env: Record<string, string>, withinMs: number, exited: AbortSignal): Promise<string | undefined> {
    const { settings, waiting, transport } = this.dependencies;
    const { ready } = settings.app;
    const { origin } = this.#webhook;
    if (!(await this.#isListening()))
      return `nothing listens at ${origin}.${settings.app.webhook?.startsWith("/") ? " It has to listen on the port in $PORT." : ""}`;
    if (ready === undefined) return undefined;
    const target = parseTarget(urlOf(requestIn(ready)?.address ?? ready, origin, env));
    const settingsNow = { ...transport, watcher: undefined, deadlineMs: Math.max(withinMs, SECOND_MS) };
    const asking = requestOnce(
      target,
      { method: "GET", headers: {}, body: "" },
      settingsNow,
      AbortSignal.any([waiting.signal, exited]),
    );
    const answer = await asking.catch((error) => (exited.aborted ? undefined : Promise.reject(error)));
    return answer && isSuccess(answer.status)
      ? undefined
      : `GET ${target.path} ${answer?.status ? `answered ${answer.status}` : "got no answer"}.`;
  }
}
