import type { DeliveryDetail } from "../control/responses.ts";
import { WIB } from "../gateways/indonesia.ts";
import { SIGNATURE_HEADER, signatureProblem } from "../receiver/signature.ts";
import { type Listener, listen } from "../shared/listen.ts";
import { readableTime, unixSeconds } from "../shared/time.ts";
import { createSimulator } from "../simulator.ts";

export const DEMO_AMOUNT = 150_000;

export const DEMO_CASES: Record<string, string> = {
  shop: "is healthy",
  ledger: "is down until 08:00",
  warehouse: "is disabled until noon the next day",
  analytics: "never comes back",
};

const verifying = (secret: string) => async (request: Request) => {
  const body = Buffer.from(await request.arrayBuffer());
  const problem = signatureProblem(request.headers.get(SIGNATURE_HEADER), body, secret, unixSeconds(Date.now()));
  return new Response(problem ?? "ok", { status: problem ? 401 : 200 });
};

/** Plays one payment to four real local receivers, and gives each one's delivery. */
export async function playDemo(): Promise<DeliveryDetail[]> {
  const sim = await createSimulator({ start_time: `${readableTime(Date.now(), WIB).slice(0, 10)}T02:00:00+07:00` });
  const listeners: Listener[] = [];
  const addEndpoint = async (name: string) => {
    const { secret } = await sim.endpoints.add({ name });
    const listener = await listen(verifying(secret));
    listeners.push(listener);
    await sim.endpoints.update(name, { url: `${listener.url}/webhook` });
    const port = Number(new URL(listener.url).port);
    return { stop: listener.close, restart: async () => listeners.push(await listen(verifying(secret), { port })) };
  };

  try {
    await addEndpoint("shop");
    const ledger = await addEndpoint("ledger");
    await addEndpoint("warehouse");
    const analytics = await addEndpoint("analytics");
    await Promise.all([ledger.stop(), analytics.stop(), sim.endpoints.disable("warehouse")]);

    const { event_id } = await sim.pay({ amount: DEMO_AMOUNT, external_id: "order-1001" });
    await sim.clock.advance("6h");
    await ledger.restart();
    await sim.clock.advance("28h");
    await sim.endpoints.enable("warehouse");
    return (await sim.events.get(event_id, { wait: true })).deliveries;
  } finally {
    await sim.close();
    await Promise.all(listeners.map((listener) => listener.close()));
  }
}
