import { DEFAULT_DEADLINE_MS } from "../gateways/kasera/rules.ts";
import type { Settings } from "../shared/config/options.ts";
import { readCertificates } from "./certificates.ts";
import type { TransportSettings } from "./connection.ts";

export function transportSettings({ deadline, ca_file, strict_urls }: Settings): TransportSettings {
  return {
    deadlineMs: deadline ?? DEFAULT_DEADLINE_MS,
    ca: ca_file === undefined ? undefined : readCertificates(ca_file),
    publicOnly: strict_urls ?? false,
  };
}
