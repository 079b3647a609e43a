import { constants } from "node:os";
import { execa } from "execa";
import { loadGateway } from "../../gateways/list.ts";
import { intercept } from "../../harness/network/interception.ts";
import { callNotes, NO_CALLS } from "../../harness/report/calls.ts";
import { badInput, cannotRun } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { parseBaseUrl } from "../../shared/target.ts";
import { clientOf, type RemoteFlags } from "../flags/remote.ts";
import { checked } from "../flags/server.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export async function exec([file = "", ...words]: string[], flags: RemoteFlags & { offline?: boolean }): Promise<void> {
  const [client, simulatorUrl] = [clientOf(flags), parseBaseUrl(flags.server)];
  const mode = checked("--mode", field.mode, flags.mode ?? "test");
  const { name, title, has_payment_api } = await client.gateway();
  if (!has_payment_api) throw badInput(`${title} has no payment API here, so there is no call to intercept.`);
  const gateway = await loadGateway(name);
  const { data } = await client.endpoints.list({ mode, limit: 100 });
  const secrets = await Promise.all(data.map(async ({ id }) => (await client.endpoints.secret(id)).secret));
  // The list is newest first.
  const secret = secrets.at(-1);
  const keyFor = (wanted: typeof mode) => gateway.api?.key(wanted, flags.token, secret) ?? "";

  // Before anything else listens for them, or the proxy's files would go while the command still runs.
  let pass: ((signal: NodeJS.Signals) => void) | undefined;
  for (const signal of SIGNALS)
    process.on(signal, () => (pass ? pass(signal) : process.exit(128 + constants.signals[signal])));

  const interception = await intercept({
    gateway,
    command: [file, ...words].join(" "),
    gatewayHosts: gateway.api?.hosts ?? [],
    simulatorUrl,
    isOffline: flags.offline ?? false,
    allowedHosts: [],
    folder: ".",
    env: process.env,
    keyFor,
    secrets: new Set(secrets),
    onWarning: (warning) => console.error(`Warning: ${warning}`),
  });
  try {
    const env = {
      HOOKLADDER_URL: simulatorUrl,
      HOOKLADDER_API_KEY: keyFor(mode),
      ...(secret && { HOOKLADDER_SECRET: secret }),
      ...interception.provided,
      ...interception.variablesFor(process.env),
    };
    const child = execa(file, words, { env, stdio: "inherit", reject: false, forceKillAfterDelay: false });
    // A terminal sends its Ctrl-C to the command as well.
    pass = (signal) => (signal !== "SIGINT" || !process.stdin.isTTY) && child.kill(signal);
    const { exitCode, signal, code } = await child;
    if (exitCode === undefined && !signal)
      throw cannotRun("command_failed", `Can't run ${file}: ${code === "ENOENT" ? "there is no such command" : code}.`);
    process.exitCode = exitCode ?? 128 + constants.signals[signal ?? "SIGTERM"];
    for (const note of callNotes({ ...NO_CALLS, other_hosts: interception.otherHosts() })) console.error(note);
  } finally {
    interception.close();
  }
}
