import { allDeliveries } from "../app/log.ts";
import { APP_ENDPOINT } from "../rig.ts";
import type { Stage } from "./stage.ts";

/** Gives each event that has run out of retries one more attempt, as an operator would. */
export async function resendExhausted({ sim }: Stage): Promise<void> {
  for (const { id } of await allDeliveries(sim, { status: "exhausted" })) {
    // An endpoint may have been disabled or removed since.
    await sim.deliveries.resend(id).catch((error) => (error.status === 409 ? undefined : Promise.reject(error)));
  }
}

/** Ends every fault, and lets all that is still owed arrive. */
export async function heal(stage: Stage): Promise<void> {
  const { rig, sim } = stage;
  await stage.quiesce();
  const faulty = (await sim.endpoints.list()).data.filter(({ fault }) => fault);
  await Promise.all([...faulty.map(({ id }) => sim.faults.clear(id)), sim.apiFaults.clear()]);
  await Promise.all([sim.account.restore(), sim.refunds.next("succeeded")]);
  await rig.heal(rig.handlers.get(APP_ENDPOINT)?.secret);
  await sim.clock.drain();
  await resendExhausted(stage);
}
