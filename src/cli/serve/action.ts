import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import chalk from "chalk";
import type { Command } from "commander";
import { endpointView } from "../../control/views.ts";
import { type RunningServer, startServer } from "../../server/start.ts";
import type { Settings } from "../../shared/config/options.ts";
import { badInput, cannotRun, messageOf } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { LIMITS } from "../../shared/limits.ts";
import { DEFAULT_PORT } from "../../shared/own-address.ts";
import { checked, type ServerFlags, settingsOf } from "../flags/server.ts";
import { clockLine } from "../output/clock-line.ts";
import { createServerLog } from "../output/server-log.ts";
import { onStopSignal } from "../signals.ts";

interface ServeFlags extends ServerFlags {
  forwardTo?: string;
  secret?: string;
  quiet?: boolean;
}

const STATE_FOLDER = ".hookladder";
const CONFIG_NAMES = ["hookladder.yaml", "hookladder.yml"];

function defaultDatabase(): string {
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
  return join(STATE_FOLDER, "hookladder.db");
}

function withForwardTo(
  configured: Settings["endpoints"] = [],
  { forwardTo, secret }: ServeFlags,
): Settings["endpoints"] {
  if (forwardTo === undefined) return configured;
  const inFile = configured.find(({ name, mode }) => name === "default" && mode !== "live");
  const given = {
    url: checked("--forward-to", field.endpointUrl, forwardTo),
    ...(secret !== undefined && { secret: checked("--secret", field.secret, secret) }),
  };
  return [...configured.filter((each) => each !== inFile), { name: "default", ...inFile, ...given }];
}

function banner({ url, engine }: RunningServer, hasToken: boolean): string {
  const endpoints = engine.endpoints.list().flatMap((endpoint) => {
    const { name, mode, url: target, enabled } = endpointView(endpoint, engine.now());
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
    clockLine(engine.clock.read()),
    ...(endpoints.length > 0 ? ["", ...endpoints] : []),
    "",
    endpoints.length > 0 ? "Give your handler its secret. Then, in another terminal:" : "Next, in another terminal:",
    ...(hasToken ? ["  export HOOKLADDER_TOKEN=…    # the token that you gave"] : []),
    ...first,
    `  hookladder pay --amount 150.000${server}`,
    `  hookladder clock advance 34h${server}`,
    "",
  ].join("\n");
}

export async function serve(flags: ServeFlags, command: Command): Promise<void> {
  if (flags.forwardTo === undefined && command.getOptionValueSource("secret") === "cli") {
    throw badInput("--secret is the secret of --forward-to, which is missing.");
  }
  const given = await settingsOf({ ...flags, config: flags.config ?? CONFIG_NAMES.find((name) => existsSync(name)) });
  const endpoints = withForwardTo(given.endpoints, flags);
  const settings = { port: DEFAULT_PORT, ...given, endpoints, db: given.db ?? defaultDatabase() };
  const log = createServerLog(flags.json ?? false);

  await startServer(settings, log, (server) => {
    onStopSignal(() => server.close(LIMITS.shutdownGraceMs));
    log.info({ url: server.url }, flags.json ? "listening" : banner(server, settings.token !== undefined));
    if (!flags.quiet) server.engine.onAttempt(log.attempt);
  });
}
