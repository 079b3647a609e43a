import { cannotRun } from "../errors.ts";
import { excerpt, times } from "../report/words.ts";
import { SECOND_MS } from "../time.ts";
import { pause } from "../timers.ts";
import { runCommand } from "./shell.ts";

/** The order that a probe is asked about. */
export interface Probed {
  external_id: string;
  payment_id: string;
  endpoint: string;
}

/** A shell command, or from the library a function. It gives how many times an order has been fulfilled. */
export type Probe = string | ((order: Probed) => number | Promise<number>);

export const DEFAULT_SETTLE_MS = 2 * SECOND_MS;

/** A count that is still changing after this many waits is never going to be one value. */
const MOST_WAITS = 10;

export function createEffectCounter(probe: Probe, settleMs: number, env: Record<string, string>) {
  async function read(order: Probed): Promise<number> {
    const { external_id, payment_id, endpoint } = order;
    const values = {
      ...env,
      HOOKLADDER_EXTERNAL_ID: external_id,
      HOOKLADDER_PAYMENT_ID: payment_id,
      HOOKLADDER_ENDPOINT: endpoint,
    };
    const line = typeof probe === "string" ? await runCommand("--probe", probe, values) : String(await probe(order));
    if (/^\d{1,9}$/.test(line)) return Number(line);
    const got = line === "" ? "it printed nothing" : `its last line was "${excerpt(line)}"`;
    throw cannotRun(
      "command_output",
      `--probe has to print how many times the order was fulfilled, as a whole number; ${got}.`,
    );
  }

  return {
    /** A probe that says 1 whatever happens would pass any handler. */
    async demandUnfulfilled(order: Probed): Promise<void> {
      const count = await read(order);
      if (count === 0) return;
      const advice =
        "It has to count only the order in HOOKLADDER_EXTERNAL_ID or HOOKLADDER_PAYMENT_ID, and that order has to be fresh.";
      throw cannotRun(
        "probe_useless",
        `--probe says that "${excerpt(order.external_id)}" was fulfilled ${times(count)} before it was paid. ${advice}`,
      );
    },

    /** Each order's count, once it has held for the settle time. The orders share the wait. */
    async settled(orders: Probed[]): Promise<number[]> {
      const counts = orders.map(() => -1);
      let unsettled = [...orders.entries()];
      for (let waits = 0; unsettled.length > 0; waits++) {
        if (waits > MOST_WAITS)
          throw cannotRun("probe_unsettled", "--probe gives another count each time, so it can't be judged.");
        if (waits > 0) await pause(settleMs);
        const changed: typeof unsettled = [];
        for (const [index, order] of unsettled) {
          const count = await read(order);
          if (count !== counts[index]) changed.push([index, order]);
          counts[index] = count;
        }
        unsettled = changed;
      }
      return counts;
    },
  };
}

export type EffectCounter = ReturnType<typeof createEffectCounter>;
