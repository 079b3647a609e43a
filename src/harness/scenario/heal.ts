import { APP_ENDPOINT } from "../app/handlers.ts";
import { allDeliveries } from "../run/log.ts";
import type { ScenarioState } from "./state.ts";

/** Gives each event that has run out of retries one more attempt, as an operator would. */
export async function resendExhausted({ sim }: ScenarioState): Promise<void> {
  for (const { id } of await allDeliveries(sim, { status: "exhausted" })) {
    // An endpoint may have been disabled or removed since.
    await sim.deliveries.resend(id).catch((error) => (error.status === 409 ? undefined : Promise.reject(error)));
  }
}

/** Ends every fault, and lets all that is still owed arrive. */
export async function heal(play: ScenarioState): Promise<void> {
  const { context, sim } = play;
  await play.quiesce();
  const faulty = (await sim.endpoints.list()).data.filter(({ fault }) => fault);
  await Promise.all(faulty.map(({ id }) => sim.faults.clear(id)));
  await Promise.all([sim.account.restore(), sim.refunds.next("succeeded")]);
  await context.faults.heal(context.handlers.get(APP_ENDPOINT)?.secret);
  await sim.clock.drain();
  await resendExhausted(play);
}
