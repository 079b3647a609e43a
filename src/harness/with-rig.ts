import { rungOf } from "../control/words.ts";
import type { AppSettings } from "../shared/config/app.ts";
import { badInput, interruption, messageOf } from "../shared/errors.ts";
import { parseBaseUrl } from "../shared/target.ts";
import { startSimulator } from "../simulator.ts";
import { openMirror } from "./app/mirror.ts";
import { appProblems } from "./app/problems.ts";
import type { RigSettings } from "./app/settings.ts";
import { settingName } from "./app/settings.ts";
import { APP_ENDPOINT, Rig } from "./rig.ts";

/** Sets a rig up, does the work on it, and takes it down on every way out. */
export async function withRig<T>(given: RigSettings, work: (rig: Rig) => Promise<T>): Promise<T> {
  const { app, server, signal } = given;
  if (Boolean(app.break) !== Boolean(app.repair))
    throw badInput(
      `${settingName(given, "break")} and ${settingName(given, "repair")} go together: what is broken has to be repaired.`,
    );
  const [problem] = appProblems(given);
  if (problem) throw badInput(`${settingName(given, problem.path[0] as keyof AppSettings)}: ${problem.cause}`);

  // Its simulator is always fresh, paused and in memory, whatever a config file holds for `serve`.
  const { endpoints, db, speed, start_time, ...simulator } = given.simulator;
  const borrowed =
    server === undefined ? {} : { port: 0, host: undefined, public_url: simulator.public_url ?? parseBaseUrl(server) };
  const settings = { ...given, simulator: { ...simulator, ...borrowed } };
  const started = await startSimulator(
    {
      ...settings.simulator,
      spacesRetries: true,
      standsInForApp: true,
      neverReuses: true,
      // An application may name its public address there, and it is the one here that is being tested.
      ignoresRecipients: true,
      otherSecrets: () => (rig.home ? [{ secret: rig.home.secret, mode: rig.mode, wasGiven: true }] : []),
      whyNotFollow: (url) => rig.whyNotFollow(url),
      watcher: (...heard) => rig.hear(...heard),
    },
    true,
  );
  const rig: Rig = new Rig(settings, started);
  const { journal } = given;
  if (journal)
    rig.internals.onRequest(({ delivery, attempt, body, answer = {} }) => {
      const { event_type, endpoint_name, external_id, payment_id } = delivery;
      const to = endpoint_name === APP_ENDPOINT ? "" : ` to ${endpoint_name}`;
      const what = `${event_type}${to}, ${rungOf(attempt, delivery)}`;
      journal.noteRequest({ what, order: external_id ?? payment_id ?? undefined, attempt, body }, answer);
    });
  const interrupt = () => {
    rig.waiting.interrupt();
    rig.internals.interrupt();
  };
  if (signal?.aborted) interrupt();
  signal?.addEventListener("abort", interrupt);
  const dismiss =
    given.projectFolder === undefined
      ? undefined
      : (await import("signal-exit")).onExit(() => rig.removeScratch(), { alwaysLast: true });
  const close = () => {
    signal?.removeEventListener("abort", interrupt);
    return rig.close().finally(dismiss);
  };

  let result: T;
  try {
    if (server !== undefined) rig.mirror = await openMirror(server, settings, rig.sim);
    await rig.setUp();
    result = await work(rig);
  } catch (error) {
    const cause = rig.waiting.wasInterrupted ? interruption() : rig.withLastOutput(error);
    await close().catch((alsoFailed) => {
      if (cause instanceof Error && messageOf(alsoFailed) !== cause.message)
        cause.message += `\nCleaning up failed too. ${messageOf(alsoFailed)}`;
    });
    throw cause;
  }
  await close();
  return result;
}
