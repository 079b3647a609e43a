import { outputOf, runShell } from "../../harness/app/shell.ts";
import type { PaidEvent } from "../../receiver/events.ts";
import { createReceiver, type Receiver, type ReceiverSettings } from "../../receiver/receiver.ts";
import { options } from "../../shared/config/options.ts";
import { cannotRun, HookladderError, messageOf } from "../../shared/errors.ts";
import * as field from "../../shared/input/fields.ts";
import { LIMITS } from "../../shared/limits.ts";
import { listen } from "../../shared/listen.ts";
import { excerpt } from "../../shared/text.ts";
import { checked } from "../flags/server.ts";
import { createServerLog, type LogFlags } from "../output/server-log.ts";
import { onStopSignal } from "../signals.ts";

interface ReceiveFlags extends LogFlags {
  secret: string;
  port: string;
  db: string;
  mode: string;
  fulfil?: string;
}

/** Ends a `--fulfil` command that outlasts the grace at a stop. Its event stays waiting. */
const stopping = new AbortController();

function open(settings: ReceiverSettings): Receiver {
  try {
    return createReceiver(settings);
  } catch (error) {
    if (error instanceof HookladderError) throw error;
    throw cannotRun("database_unusable", `Can't open the database ${settings.db}: ${messageOf(error)}`);
  }
}

async function runFulfil(command: string, { id, data }: PaidEvent): Promise<void> {
  const env = {
    HOOKLADDER_EVENT_ID: id,
    HOOKLADDER_PAYMENT_ID: data.payment_request_id,
    HOOKLADDER_EXTERNAL_ID: data.external_id ?? "",
  };
  outputOf(await runShell("--fulfil", command, { env, signal: stopping.signal }));
}

export async function receive(flags: ReceiveFlags): Promise<void> {
  const secret = checked("--secret", field.secret, flags.secret);
  const port = checked("--port", options.shape.port, flags.port);
  const log = await createServerLog(flags);
  const { fulfil } = flags;
  const receiver = open({
    secret: () => secret,
    db: flags.db,
    mode: checked("--mode", field.mode, flags.mode),
    work: fulfil === undefined ? undefined : (event) => runFulfil(fulfil, event),
    onOutcome: ({ id }, error) =>
      log.info({ event_id: id, error }, excerpt(`${id}  ${error ? `failed: ${error}` : "fulfilled"}`, 400)),
  });
  const logged = async (request: Request) => {
    const response = await receiver.fetch(request);
    const { status } = response;
    log.info(
      { status },
      excerpt(`${request.method} ${new URL(request.url).pathname}  ${status}  ${await response.clone().text()}`),
    );
    return response;
  };
  const listener = await listen(logged, { port }).catch(async (error) => {
    await receiver.close();
    throw error;
  });
  onStopSignal(async () => {
    setTimeout(() => stopping.abort(), LIMITS.shutdownGraceMs).unref();
    await listener.close();
    await receiver.close();
  });
  log.info({ url: listener.url }, `The reference receiver takes webhooks at ${listener.url}/webhook`);
}
