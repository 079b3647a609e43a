export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export interface TimeZone {
  name: string;
  offset_minutes: number;
}

export const UTC: TimeZone = { name: "UTC", offset_minutes: 0 };

export const unixSeconds = (ms: number) => Math.floor(ms / SECOND_MS);

export const isoTime = (ms: number): string => new Date(ms).toISOString();

/** `2026-12-25 02:00:00`, as a clock in that zone reads. */
export const readableTime = (at: string | number, zone: TimeZone): string =>
  isoTime(new Date(at).getTime() + zone.offset_minutes * MINUTE_MS)
    .slice(0, 19)
    .replace("T", " ");

export const zonedTime = (at: string | number, zone: TimeZone): string => `${readableTime(at, zone)} ${zone.name}`;

/** A span as the ladder is written: `0s`, `36m`, `3h06m`, `33h06m`; days only from three on. */
export function formatSpan(ms: number): string {
  if (ms > 0 && ms < SECOND_MS) return `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / SECOND_MS);
  const days = seconds * SECOND_MS >= 3 * DAY_MS ? Math.floor(seconds / 86_400) : 0;
  const parts = [
    [days, "d"],
    [Math.floor(seconds / 3600) - days * 24, "h"],
    [Math.floor(seconds / 60) % 60, "m"],
    [seconds % 60, "s"],
  ] as const;
  const shown = parts.filter(([count]) => count > 0);
  return shown.map(([count, unit], index) => `${String(count).padStart(index ? 2 : 1, "0")}${unit}`).join("") || "0s";
}

export const spanBetween = (fromIso: string, toIso: string): string =>
  formatSpan(Date.parse(toIso) - Date.parse(fromIso));

/** For handing a parsed duration on to the control API, which `formatSpan` would round. */
export const exactDuration = (ms: number): string => `${ms}ms`;

/** From the first attempt to the last. */
export const ladderLength = (gapsMs: readonly number[]): number => gapsMs.reduce((sum, gap) => sum + gap, 0);
