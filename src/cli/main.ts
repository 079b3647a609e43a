#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { cannotRun, codeOf, HookladderError } from "../shared/errors.ts";
import { MASK } from "../shared/mask.ts";
import { VERSION } from "../shared/package-info.ts";
import { defineAccount } from "./account/define.ts";
import { defineApiFaults } from "./api-faults/define.ts";
import { defineAudit } from "./audit/define.ts";
import { defineClock } from "./clock/define.ts";
import { defineDeliveries } from "./deliveries/define.ts";
import { defineDemo } from "./demo/define.ts";
import { defineDisputes } from "./disputes/define.ts";
import { defineEndpoints } from "./endpoints/define.ts";
import { defineExec } from "./exec/define.ts";
import { EXIT } from "./exit-codes.ts";
import { defineExplore } from "./explore/define.ts";
import { defineFaults } from "./faults/define.ts";
import { QUOTE_HINT } from "./flags/read.ts";
import { defineGateways } from "./gateways/define.ts";
import { defineInit } from "./init/define.ts";
import { definePay } from "./pay/define.ts";
import { definePayments } from "./payments/define.ts";
import { defineReceive } from "./receive/define.ts";
import { defineRefunds } from "./refunds/define.ts";
import { defineReplay } from "./replay/define.ts";
import { defineRun } from "./run/define.ts";
import { defineServe } from "./serve/define.ts";
import { defineSign } from "./sign/define.ts";
import { defineSubscriptions } from "./subscriptions/define.ts";
import { defineTest } from "./test/define.ts";
import { defineVerify } from "./verify/define.ts";

/** A misspelt `--secret=…` is quoted whole. */
const withoutValues = (message: string) => message.replace(/(unknown option '[^=]*=).*'/s, `$1${MASK}'`);

function printAsJson(error: object): void {
  if (process.argv.includes("--json")) console.log(JSON.stringify({ error }));
}

function report(error: unknown): number {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return EXIT.fine;
    if (error.code === "commander.excessArguments") console.error(`${QUOTE_HINT} Flags go after the whole command.`);
    printAsJson({ code: "bad_usage", message: withoutValues(error.message) });
    return EXIT.badInput;
  }
  if (!(error instanceof HookladderError)) {
    console.error("Hookladder itself failed:", error);
    return EXIT.couldNotRun;
  }
  const { status, code, message, fields } = error;
  printAsJson({ code, message, fields });
  console.error(message);
  const isBadInput = status >= 400 && status < 500 && status !== 401 && status !== 403 && code !== "reset";
  return isBadInput ? EXIT.badInput : EXIT.couldNotRun;
}

const program = new Command("hookladder")
  .description("Plays a payment gateway's side of its webhooks, and tests your handler.")
  .version(VERSION)
  .exitOverride()
  .configureOutput({ outputError: (message, write) => write(withoutValues(message)) })
  .addHelpText(
    "after",
    "\nExample:\n  hookladder init\n  hookladder test\n  hookladder serve --forward-to localhost:3000/webhook\n  hookladder pay --amount 150.000",
  );

for (const define of [
  defineTest,
  defineExplore,
  defineInit,
  defineDemo,
  defineServe,
  defineExec,
  defineGateways,
  defineReceive,
  defineAudit,
  defineRun,
  defineVerify,
  defineReplay,
  defineSign,
  definePay,
  definePayments,
  defineRefunds,
  defineDisputes,
  defineSubscriptions,
  defineEndpoints,
  defineFaults,
  defineApiFaults,
  defineAccount,
  defineClock,
  defineDeliveries,
])
  define(program);

// A reader such as `head` may leave early, which changes neither the work nor the exit code.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") throw cannotRun("output_unwritable", `The output can't be written: ${error.message}`);
});
// Node's own exit code would be 1, which means that a check failed.
process.on("uncaughtException", (error) => {
  console.error(error instanceof HookladderError ? error.message : `Hookladder itself failed: ${error.stack}`);
  process.exit(EXIT.couldNotRun);
});

program.parseAsync().catch((error) => {
  const exitCode = report(error);
  // One that a signal has set stays.
  process.exitCode ??= exitCode;
});
