import { useEffect, useMemo, useState } from "preact/hooks";
import { DELIVERY_STATUSES, type DeliveryStatus, MODES, type Mode } from "../../shared/vocabulary.ts";

export const WINDOWS: Record<string, string> = {
  "1h": "Last hour",
  "24h": "Last 24 hours",
  "7d": "Last 7 days",
  all: "All time",
};

/** What is being looked at. It lives in the URL, so it survives a reload and can be shared. */
export interface View {
  /** Without one it is test mode, unless an id in the view is a live one. */
  mode?: Mode;
  window: string;
  status?: DeliveryStatus;
  endpoint?: string;
  /** The id of an event, a payment, a delivery or an order. */
  q?: string;
  /** The cursors that led to this page of the log, joined by dots. They only lead to older rows, so all are kept. */
  after?: string;
  /** The event on the ladder. Without one, the ladder follows the top of the log. */
  event?: string;
  delivery?: string;
  attempt?: string;
}

export const isFiltered = ({ status, endpoint, q, after }: View) => Boolean(status ?? endpoint ?? q ?? after);

export const cursorsOf = ({ after }: View) => after?.split(".") ?? [];

/** Puts a new event on the ladder. At the top of an unfiltered log, following that is enough. */
export const showing = (view: View, event: string): Partial<View> => ({ event: isFiltered(view) ? event : undefined });

function parseView(search: string): View {
  const { mode, status, window = "", ...rest } = Object.fromEntries(new URLSearchParams(search));
  return {
    ...rest,
    mode: MODES.find((known) => known === mode),
    window: Object.hasOwn(WINDOWS, window) ? window : "7d",
    status: DELIVERY_STATUSES.find((known) => known === status),
  };
}

export function useView(): [View, (changes: Partial<View>, how?: "replaceState") => void] {
  const [search, setSearch] = useState(location.search);
  useEffect(() => {
    const update = () => setSearch(location.search);
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);

  const go = (changes: Partial<View>, how: "pushState" | "replaceState" = "pushState") => {
    const url = new URL(location.href);
    for (const [key, value] of Object.entries(changes)) {
      if (value) url.searchParams.set(key, value);
      else url.searchParams.delete(key);
    }
    if (url.href !== location.href) history[how](null, "", url);
    setSearch(location.search);
  };
  return [useMemo(() => parseView(search), [search]), go];
}
