// Definitions import no command's code: that loads when the command runs, which keeps every start quick.
import { type Command, Option } from "commander";
import { DEFAULT_PORT } from "../../shared/own-address.ts";

type Action = (...args: never[]) => unknown;

const exampleText = (example: string) => `\nExample:\n  hookladder ${example}`;

export function command(
  parent: Command,
  usage: string,
  description: string,
  example: string,
  isDefault = false,
): Command {
  return parent
    .command(usage, { isDefault })
    .description(description)
    .option("--json", "print JSON")
    .addHelpText("after", exampleText(example));
}

/** Gives a way to add its subcommands. Each talks to a running simulator, through the action of its own name. */
export function group<Name extends string>(
  parent: Command,
  [name, description, example]: [string, string, string],
  load: () => Promise<Record<Name, Action>>,
) {
  const all = parent.command(name).description(description).addHelpText("after", exampleText(example));
  return (usage: NoInfer<Name | `${Name} ${string}`>, does: string, words = "", isDefault = false) => {
    const action = usage.split(" ")[0] as Name;
    const shown = isDefault ? name : `${name} ${action} ${words}`.trim();
    return remoteCommand(all, usage, does, shown, isDefault).action(lazy(load, action));
  };
}

export const tokenOption = (description: string) => new Option("--token <token>", description).env("HOOKLADDER_TOKEN");

/** A command that talks to a running simulator. */
export function remoteCommand(...definition: Parameters<typeof command>): Command {
  return command(...definition)
    .addOption(
      new Option("--server <url>", "the running simulator")
        .env("HOOKLADDER_URL")
        .default(`http://127.0.0.1:${DEFAULT_PORT}`),
    )
    .addOption(tokenOption("its token, if it has one"));
}

export const modeOption = () => new Option("--mode <mode>", "test or live (default: test)");
export const modeFilterOption = () => new Option("--mode <mode>", "only test, or only live");

/** The flags of every command that starts a simulator. */
export function withServerOptions(definition: Command, defaultPort: string): Command {
  return definition
    .option("--gateway <name|file>", "whose webhooks to play: see `hookladder gateways`, or give a profile's path")
    .option(
      "--gateway-option <key=value>",
      "a setting of that gateway, such as api_version=2025-09-30.clover",
      repeatable,
    )
    .option("--config <file>", "a config file")
    .option("--port <port>", `the simulator's port (default: ${defaultPort})`)
    .option("--host <host>", "the address to listen on; any but loopback needs a token (default: 127.0.0.1)")
    .addOption(tokenOption("the token that callers must give"))
    .option("--public-url <url>", "the simulator's address as others reach it, for checkout links")
    .option("--deadline <duration>", "how long a handler has to answer (default: 10s)");
}

export const withPaging = (list: Command) =>
  list
    .option("--limit <n>", "rows on a page (default: 20)")
    .option("--starting-after <id>", "the last id of the page before");

export const logFormatOption = () =>
  new Option("--log-format <format>", "text, or pino's JSON lines").choices(["text", "json"]);

export const repeatable = (value: string, earlier: string[] = []) => [...earlier, value];

/** An action that loads its module first. */
export function lazy<Name extends string>(load: () => Promise<NoInfer<Record<Name, Action>>>, name: Name) {
  return async (...args: unknown[]) => void (await (await load())[name](...(args as never[])));
}

/** The flags of every command that tests an application. */
export const withApplicationOptions = (definition: Command) =>
  withServerOptions(
    definition
      .option("--new-order <command>", "a shell command that makes one unpaid order in your application")
      .option("--probe <command>", "a shell command that prints how many times $HOOKLADDER_EXTERNAL_ID was fulfilled")
      .option("--break <command>", "a shell command that takes the handler's database down")
      .option("--repair <command>", "one that brings it back")
      .option("--mode <mode>", "your application's mode: test or live (default: test)")
      .option("--settle <duration>", "how long a probe's count has to hold (default: 2s)")
      .option("--wait <duration>", "how long your application may take to start listening")
      .option("--effect-timeout <duration>", "how long an expected effect is waited for (default: 30s)")
      .option("--hook-timeout <duration>", "how long a command may take (default: 10m, and 30s for a request)")
      .option("--server <url>", "a running simulator that your application calls; its dashboard shows the traffic")
      .option("--allow-remote", "allow a public address")
      .option("--strict", "also fail on what couldn't be checked")
      .option("--junit <file>", "write a JUnit report"),
    "a free one",
  ).addHelpText(
    "after",
    `\nIn place of a shell command, each also takes a request: --probe 'GET /shipments?order=\${HOOKLADDER_EXTERNAL_ID}'`,
  );
