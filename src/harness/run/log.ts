import type { Client } from "../../control/client/client.ts";
import type { DeliveryFilter } from "../../control/requests.ts";
import type { Delivery } from "../../control/responses.ts";
import { LIMITS } from "../../shared/limits.ts";

/** Every page, oldest first. */
export async function allDeliveries(sim: Client, filter: DeliveryFilter): Promise<Delivery[]> {
  const rows: Delivery[] = [];
  for (let hasMore = true; hasMore; ) {
    const page = await sim.deliveries.list({ ...filter, limit: LIMITS.pageSize, starting_after: rows.at(-1)?.id });
    rows.push(...page.data);
    hasMore = page.has_more;
  }
  return rows.reverse();
}
