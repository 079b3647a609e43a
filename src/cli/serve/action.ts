import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import chalk from "chalk";
import type { Command } from "commander";
import type { ServerSettings } from "../../control/settings.ts";
import { endpointView } from "../../control/views.ts";
import { DEFAULT_GATEWAY } from "../../gateways/list.ts";
import { type RunningServer, startServer } from "../../server/start.ts";
import { findConfigFile } from "../../shared/config/find.ts";
import type { Settings } from "../../shared/config/options.ts";
import { badInput, cannotRun, messageOf } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { gatewayFields } from "../../shared/input/gateway-fields.ts";
import { LIMITS } from "../../shared/limits.ts";
import { DEFAULT_PORT } from "../../shared/own-address.ts";
import { excerpt, slugOf } from "../../shared/text.ts";
import { HOUR_MS, ladderLength } from "../../shared/time.ts";
import { EXIT } from "../exit-codes.ts";
import { checked, type ServerFlags, settingsOf } from "../flags/server.ts";
import { clockLine } from "../output/clock-line.ts";
import { createServerLog, isJsonLog, type LogFlags } from "../output/server-log.ts";
import { onStopSignal } from "../signals.ts";

interface ServeFlags extends ServerFlags, LogFlags {
  forwardTo?: string;
  secret?: string;
  quiet?: boolean;
}

const UNREAD_OUTPUT_MS = 2000;
const STATE_FOLDER = ".hookladder";

function defaultDatabase({ name }: { name: string } = { name: DEFAULT_GATEWAY }): string {
  try {
    // It holds secrets, so it keeps itself out of git.
    if (mkdirSync(STATE_FOLDER, { recursive: true, mode: 0o700 }))
      writeFileSync(join(STATE_FOLDER, ".gitignore"), "*\n");
  } catch (error) {
    throw cannotRun(
      "database_unusable",
      `Can't create ${STATE_FOLDER} here (${messageOf(error)}). Choose a file with --db.`,
    );
  }
  return join(STATE_FOLDER, name === DEFAULT_GATEWAY ? "hookladder.db" : `${slugOf(name)}.db`);
}

function withForwardTo(
  { endpoints: configured = [], gateway }: ServerSettings,
  { forwardTo, secret }: ServeFlags,
): Settings["endpoints"] {
  if (forwardTo === undefined) return configured;
  const inFile = configured.find(({ name, mode }) => name === "default" && mode !== "live");
  const given = {
    url: checked("--forward-to", field.endpointUrl, forwardTo),
    ...(secret !== undefined && { secret: checked("--secret", gatewayFields(gateway).secret, secret) }),
  };
  return [...configured.filter((each) => each !== inFile), { name: "default", ...inFile, ...given }];
}

function banner({ url, engine }: RunningServer, hasToken: boolean): string {
  const { gateway, ladderMs } = engine.settings;
  const endpoints = engine.endpoints.list().flatMap((endpoint) => {
    const { name, mode, url: target, enabled } = endpointView(endpoint, engine.now(), gateway);
    const secret = endpoint.secretWasGiven ? "the one that you gave" : endpoint.secret;
    return [
      `  ${chalk.bold(name)} (${mode}${enabled ? "" : ", disabled"}) → ${target ?? "no URL yet"}`,
      `    secret: ${secret}`,
    ];
  });
  const server = new URL(url).port === String(DEFAULT_PORT) ? "" : ` --server ${url}`;
  const first = endpoints.length === 0 ? [`  hookladder endpoints add shop localhost:3000/webhook${server}`] : [];
  return [
    `Hookladder is listening on ${chalk.underline(url)} (open it for the dashboard)`,
    `Gateway: ${excerpt(gateway.title)}`,
    clockLine(engine.clock.read(), engine.settings.gateway.timeZone),
    ...(endpoints.length > 0 ? ["", ...endpoints] : []),
    "",
    endpoints.length > 0 ? "Give your handler its secret. Then, in another terminal:" : "Next, in another terminal:",
    ...(hasToken ? ["  export HOOKLADDER_TOKEN=…    # the token that you gave"] : []),
    ...first,
    `  hookladder pay --amount 150.000${server}`,
    `  hookladder clock advance ${Math.floor(ladderLength(ladderMs) / HOUR_MS) + 1}h${server}`,
    "",
  ].join("\n");
}

export async function serve(flags: ServeFlags, command: Command): Promise<void> {
  if (flags.forwardTo === undefined && command.getOptionValueSource("secret") === "cli") {
    throw badInput("--secret is the secret of --forward-to, which is missing.");
  }
  const given = await settingsOf({ ...flags, config: flags.config ?? findConfigFile() });
  const endpoints = withForwardTo(given, flags);
  const settings = { port: DEFAULT_PORT, ...given, endpoints, db: given.db ?? defaultDatabase(given.gateway) };
  const log = await createServerLog(flags);

  await startServer(settings, log, (server) => {
    const stop = async (graceMs: number) => {
      await server.close(graceMs);
      // Output that nobody reads would keep the process alive.
      setTimeout(() => process.exit(), UNREAD_OUTPUT_MS).unref();
    };
    onStopSignal(() => stop(LIMITS.shutdownGraceMs));
    server.engine.notices.once("damaged", ({ message }) => {
      console.error(message);
      process.exitCode = EXIT.couldNotRun;
      setImmediate(stop, 0);
    });
    log.info(
      { url: server.url, gateway: server.engine.settings.gateway.name },
      isJsonLog(flags) ? "listening" : banner(server, settings.token !== undefined),
    );
    if (!flags.quiet) server.engine.onAttempt((notice) => log.attempt(notice, server.engine.settings.gateway.timeZone));
  });
}
