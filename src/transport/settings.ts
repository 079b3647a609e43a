import type { Settings } from "../shared/config/options.ts";
import { trusting } from "./certificates.ts";
import type { TransportSettings } from "./connection.ts";

export function transportSettings(
  { deadline, ca_file, strict_urls }: Pick<Settings, "deadline" | "ca_file" | "strict_urls">,
  usualDeadlineMs: number,
): TransportSettings {
  return {
    deadlineMs: deadline ?? usualDeadlineMs,
    secureContext: ca_file === undefined ? undefined : trusting(ca_file),
    publicOnly: strict_urls ?? false,
  };
}
