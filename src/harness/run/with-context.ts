import { rungOf } from "../../control/words.ts";
import type { AppSettings } from "../../shared/config/app.ts";
import { badInput, cannotRun, HookladderError, interruption, messageOf } from "../../shared/errors.ts";
import { expandVariables } from "../../shared/input/variables.ts";
import { parseBaseUrl, parseTarget } from "../../shared/target.ts";
import { startSimulator } from "../../simulator.ts";
import type { TransportSettings } from "../../transport/connection.ts";
import { transportSettings } from "../../transport/settings.ts";
import { waitForHandler } from "../app/alive.ts";
import { Environment } from "../app/environment.ts";
import { APP_ENDPOINT, type Handler, Handlers } from "../app/handlers.ts";
import { urlOf } from "../app/hook-text.ts";
import { appProblems } from "../app/problems.ts";
import { type RunSettings, settingName } from "../app/settings.ts";
import { Buyers } from "../app/steps/visitor.ts";
import { requireLocal, whyNotLocal } from "../network/locality.ts";
import { callNotes } from "../report/calls.ts";
import { Waiting } from "../waiting.ts";
import { callsOf, createContext, type Parts, type TestContext } from "./context.ts";
import { shareServer } from "./shared-server.ts";
import { Traffic } from "./traffic.ts";

function requireSound(settings: RunSettings): void {
  if (Boolean(settings.app.break) !== Boolean(settings.app.repair))
    throw badInput(
      `${settingName(settings, "break")} and ${settingName(settings, "repair")} go together: what is broken has to be repaired.`,
    );
  const [problem] = appProblems(settings);
  if (problem) throw badInput(`${settingName(settings, problem.path[0] as keyof AppSettings)}: ${problem.cause}`);
}

/** The application's own handler, if the settings name one. */
async function homeOf(settings: RunSettings, environment: Environment): Promise<Handler | undefined> {
  const { app, projectFolder, simulator } = settings;
  if (app.webhook === undefined) return undefined;
  let { webhook: url, secret = simulator.gateway.signer.newSecret(), mode = "test" } = app;
  if (projectFolder !== undefined) {
    await environment.prepareProject();
    secret = expandVariables(secret, process.env);
    await environment.startProxy(secret);
    const env = environment.variables(secret);
    url = urlOf(url, `http://localhost:${env.PORT}`, env);
  }
  if (!app.allow_remote) await requireLocal(url);
  return { name: APP_ENDPOINT, url, secret, mode, formerSecrets: [] };
}

function recordRequests({ internals, settings: { journal } }: Parts<"internals" | "settings">): void {
  if (!journal) return;
  internals.onRequest(({ delivery, attempt, body, answer = {} }) => {
    const { event_type, endpoint_name, external_id, payment_id } = delivery;
    const what = `${event_type}${endpoint_name === APP_ENDPOINT ? "" : ` to ${endpoint_name}`}, ${rungOf(attempt, delivery)}`;
    journal.noteRequest({ what, order: external_id ?? payment_id ?? undefined, attempt, body }, answer);
  });
}

async function prepareApplication(context: TestContext): Promise<void> {
  const { hooks, app, handlers, settings, environment } = context;
  const { database } = environment;
  try {
    await hooks.prepare("setup");
    if (app) settings.onProgress?.("Starting the application");
    if (handlers.home) await (app?.start() ?? waitForHandler(context, handlers.home.url, settings.app.wait ?? 0));
    await hooks.prepare("seed");
    if (app) settings.onProgress?.("The application is ready.");
  } catch (error) {
    // It isn't asked before, since `setup` may be what makes it. Behind the relay, the application can't name the cause.
    if (database && database.address.kind !== "sqlite" && error instanceof HookladderError && error.status >= 500)
      await database
        .tables()
        .catch((cause) => Promise.reject(cannotRun(cause.code, `${cause.message}\n${error.message}`)));
    throw error;
  }
  await database?.requireTables();
}

/** Starts a simulator and the application, does the work, and ends them on every way out. Its result is masked. */
export async function withContext<T>(given: RunSettings, work: (context: TestContext) => Promise<T>): Promise<T> {
  requireSound(given);
  const { app, server, signal, projectFolder } = given;
  // Its simulator is always fresh, paused and in memory, whatever a config file holds for `serve`.
  const { endpoints, db, speed, start_time, ...simulator } = given.simulator;
  const shared =
    server === undefined ? {} : { port: 0, host: undefined, public_url: simulator.public_url ?? parseBaseUrl(server) };
  const settings: RunSettings = {
    ...given,
    simulator: { ...simulator, ...shared },
    onVerdict: (ended) => given.onVerdict?.(environment.masker.masked(ended)),
  };
  const [handlers, waiting, traffic] = [new Handlers(), new Waiting(), new Traffic()];
  handlers.mode = app.mode ?? "test";
  let context: TestContext | undefined;

  const watching: Pick<TransportSettings, "whyNotFollow" | "watcher"> = {
    whyNotFollow: async (url) => (app.allow_remote ? undefined : whyNotLocal(url)),
    watcher(moment, { origin }) {
      traffic.unanswered += moment === "sent" ? 1 : -1;
      const [kill, { home }] = [context?.faults.kill, handlers];
      if (kill?.isArmed && home && origin === parseTarget(home.url).origin) kill.hear(moment);
    },
  };
  const { sim, internals } = await startSimulator(
    {
      ...settings.simulator,
      ...watching,
      spacesRetries: true,
      standsInForApp: true,
      neverReuses: true,
      // An application may name its public address there, and it is the one here that is being tested.
      ignoresRecipients: true,
      otherSecrets: () =>
        handlers.home ? [{ secret: handlers.home.secret, mode: handlers.mode, wasGiven: true }] : [],
    },
    true,
  );
  const { deadlineMs, redirects } = internals.gateway().delivery;
  const transport = { ...transportSettings({ ...simulator, strict_urls: false }, deadlineMs), redirects, ...watching };
  const environment = new Environment(settings, handlers, sim.url);
  internals.onApiCall((call) => traffic.noteCall(call));
  recordRequests({ internals, settings });

  const interrupt = () => {
    waiting.interrupt();
    internals.interrupt();
  };
  if (signal?.aborted) interrupt();
  signal?.addEventListener("abort", interrupt);
  const dismiss =
    projectFolder === undefined
      ? undefined
      : (await import("signal-exit")).onExit(() => environment.removeScratch(), { alwaysLast: true });

  /** Every step is tried, whatever fails before it. */
  async function close(): Promise<void> {
    signal?.removeEventListener("abort", interrupt);
    waiting.resume();
    const failures: unknown[] = [];
    for (const step of [
      () => context?.faults.kill.callOff(),
      () => context?.faults.close(),
      () => context?.app?.close(),
      () => context?.hooks.close(projectFolder !== undefined || waiting.wasInterrupted),
      () => context?.sender.sharedServer?.close(),
      () => environment.close(),
      () => sim.close(),
      () => environment.removeScratch(),
      () => dismiss?.(),
    ])
      await Promise.resolve()
        .then<unknown>(step)
        .catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  }

  let result: T;
  try {
    handlers.home = await homeOf(settings, environment);
    context = createContext({
      settings,
      sim,
      internals,
      handlers,
      buyers: new Buyers(),
      environment,
      waiting,
      transport,
      traffic,
    });
    if (server !== undefined) context.sender.sharedServer = await shareServer(server, settings, sim);
    await prepareApplication(context);
    result = await work(context);
  } catch (error) {
    const cause = waiting.wasInterrupted ? interruption() : (context?.app?.withLastOutput(error) ?? error);
    if (cause instanceof HookladderError && cause.status >= 500 && !waiting.wasInterrupted)
      cause.message = [cause.message, ...callNotes(callsOf({ traffic, environment }))].join("\n");
    await close().catch((alsoFailed) => {
      if (cause instanceof Error && messageOf(alsoFailed) !== cause.message)
        cause.message += `\nCleaning up failed too. ${messageOf(alsoFailed)}`;
    });
    if (cause instanceof HookladderError) cause.message = environment.masker.masked(cause.message);
    throw cause;
  }
  await close();
  return environment.masker.masked(result);
}
