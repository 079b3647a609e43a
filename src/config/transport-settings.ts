import { DEFAULT_DEADLINE_MS } from "../provider/rules.ts";
import { readCertificates } from "../transport/certificates.ts";
import type { TransportSettings } from "../transport/connection.ts";
import type { Settings } from "./options.ts";

export function transportSettings({ deadline, ca_file, strict_urls }: Settings): TransportSettings {
  return {
    deadlineMs: deadline ?? DEFAULT_DEADLINE_MS,
    ca: ca_file === undefined ? undefined : readCertificates(ca_file),
    publicOnly: strict_urls ?? false,
  };
}
