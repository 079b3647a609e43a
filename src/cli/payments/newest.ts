import type { Client } from "../../control/client/client.ts";
import type { Payment } from "../../control/responses.ts";
import { notFound } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";

/** The id of the newest paid payment that fits. */
export async function newestPaid(
  client: Client,
  purpose: string,
  fits: (payment: Payment) => boolean,
): Promise<string> {
  const { data } = await client.payments.list({ status: "succeeded", limit: LIMITS.pageSize });
  const newest = data.find(fits);
  if (!newest) throw notFound(`There is no paid payment ${purpose}.`);
  return newest.id;
}
