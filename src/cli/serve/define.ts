import { type Command, Option } from "commander";
import { DEFAULT_PORT } from "../../shared/own-address.ts";
import { command, lazy, logFormatOption, withServerOptions } from "../flags/definitions.ts";

export function defineServe(program: Command): void {
  const serve = command(program, "serve", "start the simulator", "serve --forward-to localhost:3000/webhook")
    .option("--forward-to <url>", 'your handler, as the endpoint "default"')
    .addOption(
      new Option("--secret <secret>", "its secret (default: a new one, kept across restarts)").env("HOOKLADDER_SECRET"),
    )
    .option(
      "--db <file>",
      "the database, or :memory: (default: .hookladder/hookladder.db, or NAME.db there for another gateway)",
    )
    .option("--speed <n>", "0 is paused, 3600 an hour a second (default: as last set, at first 1)")
    .option("--strict-urls", "take only public https URLs, as the provider does")
    .option("--quiet", "don't log each attempt")
    .addOption(logFormatOption());
  withServerOptions(serve, String(DEFAULT_PORT)).action(lazy(() => import("./action.ts"), "serve"));
}
