import { useEffect, useMemo, useState } from "preact/hooks";
import { createCaller } from "../../control/client/caller.ts";
import { createClient } from "../../control/client/client.ts";
import type { Transport } from "../../control/client/http.ts";
import { codeOf } from "../../shared/errors.ts";

const RECONNECT_MS = 1000;
const TOKEN_KEY = "hookladder-token";
const BASE_URL = new URL(".", location.href).href.replace(/\/$/, "");

export type LinkState = "connecting" | "open" | "lost" | "locked";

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

/** The client, and a `revision` that rises whenever the server may have changed. */
export function useConnection() {
  const [token, setToken] = useState(sessionStorage.getItem(TOKEN_KEY) ?? undefined);
  const [state, setState] = useState<LinkState>("connecting");
  const [revision, setRevision] = useState(0);
  const caller = useMemo(() => createCaller(BASE_URL, token, fetchTransport), [token]);
  const client = useMemo(() => createClient(BASE_URL, caller), [caller]);
  // A browser allows six connections to a host, so hidden tabs give theirs up.
  const isVisible = useIsVisible();

  useEffect(() => {
    if (!isVisible) return undefined;
    const leaving = new AbortController();
    let timer: number | undefined;
    const onEvent = () => {
      setState("open");
      setRevision((count) => count + 1);
    };
    const watch = () =>
      caller.watch(onEvent, { signal: leaving.signal }).catch((error) => {
        const isLocked = codeOf(error) === "unauthorized";
        setState(isLocked ? "locked" : "lost");
        if (!isLocked) timer = window.setTimeout(watch, RECONNECT_MS);
      });
    void watch();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [caller, isVisible]);

  const giveToken = (given: string) => {
    sessionStorage.setItem(TOKEN_KEY, given);
    if (given !== token) setState("connecting");
    setToken(given);
  };
  return { client, state, revision, hasToken: token !== undefined, giveToken };
}
