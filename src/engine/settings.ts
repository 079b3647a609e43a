import type { Gateway, Retried } from "../gateways/gateway.ts";
import type { TransportSettings } from "../transport/connection.ts";

export interface EngineSettings extends TransportSettings {
  gateway: Gateway;
  /** The gaps between attempts. */
  ladderMs: readonly number[];
  /** Sends every event to the endpoints, whatever URL its payment names. */
  ignoresRecipients?: boolean;
  /** Has the control API's payments read back as if the application had made them. */
  standsInForApp?: boolean;
  /** Stands in for taking the money of a payment that is charged as it is made. */
  onCharge?(id: string): Promise<unknown>;
  /** The answer to a reading call of the payment API waits for this. */
  onRead?(): Promise<unknown>;
  /** Attempts in flight at once, for each endpoint. */
  concurrency: number;
  signatureTime: "wall" | "simulated";
  /** Dates each rung's timestamp a second after the last, so retries that a quick clock sends together differ as real ones do. */
  spacesRetries: boolean;
  /** Overrides the stored speed. */
  speed: number | undefined;
  /** Where a new database's clock starts. */
  startTime: number | undefined;
  wallNow: () => number;
  /** Where the simulator's pages are. */
  baseUrl(): string;
}

/** The gaps between one delivery's attempts. A ping has one attempt. */
export const gapsOf = ({ gateway, ladderMs }: EngineSettings, isPing: boolean, delivery: Retried) =>
  isPing ? [] : (gateway.delivery.retries?.(ladderMs, delivery) ?? ladderMs);
