import { cannotRun } from "../../shared/errors.ts";
import { excerpt, times } from "../../shared/text.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { pause } from "../../shared/timers.ts";
import { runCommand } from "./shell.ts";

/** The order that a probe is asked about. */
export interface Probed {
  external_id: string;
  payment_id: string;
  endpoint: string;
}

/** A shell command, or from the library a function. It gives how many times an order has been fulfilled. */
export type Probe = string | ((order: Probed) => number | Promise<number>);

export const DEFAULT_QUIET_MS = 2 * SECOND_MS;

/** A count that is still changing after this many waits is never going to be one value. */
const MOST_WAITS = 30;

export function createEffectCounter(probe: Probe, quietMs: number, env: Record<string, string>) {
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

  async function readAll(orders: Probed[]): Promise<number[]> {
    const counts: number[] = [];
    for (const order of orders) counts.push(await read(order));
    return counts;
  }

  return {
    /** A probe that says 1 whatever happens would pass any handler. */
    async requireUnfulfilled(order: Probed): Promise<void> {
      const count = await read(order);
      if (count === 0) return;
      const advice =
        "It has to count only the order in HOOKLADDER_EXTERNAL_ID or HOOKLADDER_PAYMENT_ID, and that order has to be fresh.";
      throw cannotRun(
        "probe_useless",
        `--probe says that "${excerpt(order.external_id)}" was fulfilled ${times(count)} before it was paid. ${advice}`,
      );
    },

    /**
     * Each order's count, once all have held for the settle time. While any still moves, a queue is at work and may
     * yet reach the others. `isAwaited` asks for more waits, while a count that should come hasn't.
     */
    async steadyCounts(
      orders: Probed[],
      isAwaited?: (counts: number[], quietWaits: number) => boolean,
    ): Promise<number[]> {
      let counts = await readAll(orders);
      for (
        let waits = 0, quietWaits = 0;
        orders.length > 0 && (quietWaits === 0 || isAwaited?.(counts, quietWaits));
        waits++
      ) {
        if (waits === MOST_WAITS)
          throw cannotRun("probe_unsettled", "--probe keeps giving other counts, so they can't be judged.");
        await pause(quietMs);
        const before = counts;
        counts = await readAll(orders);
        quietWaits = counts.every((count, index) => count === before[index]) ? quietWaits + 1 : 0;
      }
      return counts;
    },
  };
}

export type EffectCounter = ReturnType<typeof createEffectCounter>;
