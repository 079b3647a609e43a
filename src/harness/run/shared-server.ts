// With `--server`: shares a running simulator's address, and copies this run's traffic into its log.

import type { Client } from "../../control/client/client.ts";
import { callerFor, connect } from "../../control/client/connect.ts";
import type { CopiedDelivery } from "../../control/copied-delivery.ts";
import { attemptView } from "../../control/views.ts";
import { badInput } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { slugOf } from "../../shared/text.ts";
import { isoTime } from "../../shared/time.ts";
import type { Mode } from "../../shared/vocabulary.ts";
import type { RunSettings } from "../app/settings.ts";
import { allDeliveries } from "./log.ts";
import type { HeldEvent } from "./orders.ts";
import type { Sent } from "./requests.ts";

export interface SharedServer {
  /** One request that the harness sent itself. */
  sent(name: string, event: HeldEvent, mode: Mode, url: string, sent: Sent): Promise<void>;
  /** All that the run's simulator has delivered. */
  copyLog(): Promise<void>;
  close(): void;
}

export async function shareServer(server: string, { simulator }: RunSettings, sim: Client): Promise<SharedServer> {
  const caller = callerFor(server, simulator.token);
  const { name } = await connect(server, simulator).gateway();
  if (slugOf(name) !== slugOf(simulator.gateway.name))
    throw badInput(`The simulator at ${server} plays "${name}", and this run is for "${simulator.gateway.name}".`);

  const leaving = new AbortController();
  const sharing = { body: { port: Number(new URL(sim.url).port) }, signal: leaving.signal };
  await new Promise((onOpen, onRefusal) => void caller.watch(onOpen, sharing, "POST", "/loan").catch(onRefusal));

  async function record(
    delivery: Omit<CopiedDelivery, "payment">,
    paymentId: string | null | undefined,
  ): Promise<void> {
    const payment = paymentId ? await sim.payments.get(paymentId) : null;
    await caller.call("POST", "/guest-deliveries", { body: { ...delivery, payment } });
  }

  return {
    sent(endpoint_name, event, mode, url, { request, answer, signed }) {
      const at = isoTime(Date.now());
      const attempt = {
        number: 1,
        rung: 1,
        manual: false,
        fault: null,
        at: Date.parse(at),
        url,
        headers: request.headers,
        body: null,
        signed,
        answer: { ...answer, body: answer.body?.slice(0, LIMITS.storedAnswerBytes) ?? null },
      };
      const attempts = [attemptView(attempt, request.body, simulator.gateway)];
      const status = answer.acknowledged ? "delivered" : "failed";
      return record(
        {
          endpoint_name,
          mode,
          event_id: event.id,
          event_type: event.type,
          status,
          created_at: at,
          body: request.body,
          attempts,
        },
        event.paymentId,
      );
    },
    async copyLog() {
      for (const { id, endpoint_name, payment_id } of await allDeliveries(sim, {})) {
        if (endpoint_name) await record({ ...(await sim.deliveries.get(id)), endpoint_name }, payment_id);
      }
    },
    close: () => leaving.abort(),
  };
}

/** What a running simulator plays, as `--gateway` would name it. */
export async function gatewayAt(server: string | undefined, token: string | undefined): Promise<string | undefined> {
  if (server === undefined) return undefined;
  const { name, profile } = await connect(server, { token }).gateway();
  return profile ?? name;
}
