import { type Command, Option } from "commander";
import { DEFAULT_PORT } from "../../listening.ts";
import { command, lazy, withServerOptions } from "./shared.ts";

export function defineServers(program: Command): void {
  command(program, "demo", "play one payment through 34 hours of outages", "demo").action(
    lazy(() => import("../commands/demo.ts"), "demo"),
  );

  const serve = command(program, "serve", "start the simulator", "serve --forward-to localhost:3000/webhook")
    .option("--forward-to <url>", 'your handler, as the endpoint "default"')
    .addOption(
      new Option("--secret <secret>", "its secret (default: a new one, kept across restarts)").env("HOOKLADDER_SECRET"),
    )
    .option("--db <file>", "the database, or :memory: (default: .hookladder/hookladder.db)")
    .option("--speed <n>", "0 is paused, 3600 an hour a second (default: as last set, at first 1)")
    .option("--strict-urls", "take only public https URLs, as the provider does")
    .option("--quiet", "don't log each attempt");
  withServerOptions(serve, String(DEFAULT_PORT)).action(lazy(() => import("../commands/serve.ts"), "serve"));

  command(
    program,
    "receive",
    "start the reference receiver, a correct handler to learn from",
    "receive --secret whsec_… --port 3000",
  )
    .addOption(new Option("--secret <secret>", "the endpoint's secret").env("HOOKLADDER_SECRET").makeOptionMandatory())
    .option("--port <port>", "its port on 127.0.0.1", "3000")
    .option("--db <file>", "where it keeps events", ":memory:")
    .option("--fulfil <command>", "a shell command to run for each paid order; tried again when it fails")
    .action(lazy(() => import("../commands/receive.ts"), "receive"));
}
