// What the Indonesian gateways share.
import type { TimeZone } from "../shared/time.ts";

/** Jakarta has no daylight saving, so a fixed offset is exact. */
export const WIB: TimeZone = { name: "WIB", offset_minutes: 7 * 60 };

/** Only rupiah are known to be whole. Another currency's number is shown as it is sent. */
export const formatAmount = (amount: number, currency: string) =>
  currency === "IDR" ? `Rp${amount.toLocaleString("id-ID")}` : `${amount} (${currency})`;
