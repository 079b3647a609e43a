import type { Client } from "../../control/client/client.ts";
import type { Gateway } from "../../gateways/gateway.ts";
import type { SignParams } from "../../gateways/signing/request.ts";
import type { Receiver } from "../../receiver/receiver.ts";
import { LIMITS } from "../../shared/limits.ts";
import { atEach, withValues } from "../../shared/paths.ts";

/** What a scenario needs of a receiver. */
export type BuiltInReceiver = Pick<Receiver, "fetch" | "effects" | "close">;

/**
 * Stands in for the reference receiver under a gateway that it doesn't speak. It verifies each request by the gateway's
 * own rules and keeps each body once. A payment counts as fulfilled when it holds a body that says "paid" for it.
 */
export function createStandIn(
  sim: Client,
  gateway: Gateway,
  paidTypeOf: (paymentId: string) => string,
  params: () => SignParams,
): BuiltInReceiver {
  const kept = new Set<string>();
  const { signer, format } = gateway;
  const keyOf = (body: string) =>
    JSON.stringify(withValues(format.decode(body) ?? {}, atEach(signer.traits.signatureFields, undefined)));
  return {
    async fetch(request) {
      const body = await request.text();
      const refusal = signer.refusal({ headers: Object.fromEntries(request.headers), body }, params());
      if (!refusal) kept.add(keyOf(body));
      return new Response(refusal ?? "stored", { status: refusal ? 401 : 200 });
    },
    async effects(payment_id) {
      const { data } = await sim.deliveries.list({ payment_id, limit: LIMITS.pageSize });
      const paid = data.find(({ event_type }) => event_type === paidTypeOf(payment_id));
      return paid && kept.has(keyOf((await sim.deliveries.get(paid.id)).body)) ? 1 : 0;
    },
    async close() {},
  };
}
