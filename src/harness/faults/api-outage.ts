import type { Client } from "../../control/client/client.ts";
import type { NewApiFault } from "../../control/requests.ts";
import type { Fault } from "./fault.ts";

/** The gateway's API fails. It may end by itself, after a time or a number of calls. */
export const apiOutage = ({ apiFaults }: Client): Fault<NewApiFault> => ({
  apply: async (how) => void (await apiFaults.add(how)),
  undo: async () => void (await apiFaults.clear()),
  isApplied: async () => (await apiFaults.list()).data.length > 0,
});
