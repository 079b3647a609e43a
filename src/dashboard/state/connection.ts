import { useEffect, useMemo, useState } from "preact/hooks";
import { createCaller, type StreamEvent } from "../../control/client/caller.ts";
import { createClient } from "../../control/client/client.ts";
import type { Transport } from "../../control/client/http.ts";
import { codeOf } from "../../shared/errors.ts";
import { MINUTE_MS } from "../../shared/time.ts";

const RECONNECT_MS = 1000;
/** The server speaks every second. */
const SILENCE_MS = 3000;
const TOKEN_KEY = "hookladder-token";
export const BASE_URL = new URL(".", location.href).href.replace(/\/$/, "");

export type LinkState = "connecting" | "open" | "silent" | "lost" | "locked";

const fetchTransport: Transport = async ({ url, ...init }, onText) => {
  const response = await fetch(url, init);
  await response.body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write: onText }));
  return response.status;
};

function useIsVisible(): boolean {
  const [isVisible, setIsVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = () => setIsVisible(!document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  return isVisible;
}

/** The client, the time that the server last told, and a `revision` that changes whenever the server may have. */
export function useConnection(onReset: () => void) {
  // An object, so that giving the same token again tries it again.
  const [given, setGiven] = useState({ token: sessionStorage.getItem(TOKEN_KEY) ?? undefined });
  const [state, setState] = useState<LinkState>("connecting");
  const [changes, setChanges] = useState(0);
  const [toldTime, setToldTime] = useState<number>();
  const caller = useMemo(() => createCaller(BASE_URL, given.token, fetchTransport), [given]);
  const client = useMemo(() => createClient(BASE_URL, caller), [caller]);
  // A browser allows six connections to a host, so hidden tabs give theirs up.
  const isVisible = useIsVisible();
  const refresh = () => setChanges((count) => count + 1);

  useEffect(() => {
    if (!isVisible) return undefined;
    const leaving = new AbortController();
    let timer: number | undefined;
    const after = (ms: number, then: () => void) => {
      clearTimeout(timer);
      timer = window.setTimeout(then, ms);
    };
    const expectMore = () => after(SILENCE_MS, () => setState("silent"));
    const onEvent = ({ type, data }: StreamEvent) => {
      expectMore();
      setState("open");
      if ("now" in data) setToldTime(Date.parse(data.now));
      if (type !== "beat") refresh();
      if (type === "reset") onReset();
    };
    const watch = () => {
      expectMore();
      caller.watch(onEvent, { query: { beat: true }, signal: leaving.signal }).catch((error) => {
        const isLocked = codeOf(error) === "unauthorized";
        setState(isLocked ? "locked" : "lost");
        if (isLocked) clearTimeout(timer);
        else after(RECONNECT_MS, watch);
      });
    };
    watch();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [caller, isVisible]);

  const giveToken = (token: string) => {
    sessionStorage.setItem(TOKEN_KEY, token);
    setState("connecting");
    setGiven({ token });
  };
  // Time alone moves deliveries out of a window.
  const revision = toldTime === undefined ? undefined : `${changes} ${Math.floor(toldTime / MINUTE_MS)}`;
  return { client, state, revision, refresh, toldTime, hasToken: given.token !== undefined, giveToken };
}
