import { useCallback, useEffect, useState } from "preact/hooks";
import { codeOf, messageOf } from "../shared/errors.ts";
import { AttemptDrawer } from "./attempt/drawer.tsx";
import { Endpoints } from "./endpoints/endpoints.tsx";
import { Ladder } from "./ladder/ladder.tsx";
import { Log } from "./log.tsx";
import { Field, Form } from "./parts/form.tsx";
import { Payments } from "./payments.tsx";
import { type Board, BoardContext } from "./state/board.ts";
import { useConnection } from "./state/connection.ts";
import { type Snapshot, useNow, useSnapshot } from "./state/snapshot.ts";
import { useView } from "./state/view.ts";
import { SuccessRate } from "./success-rate.tsx";
import { TopBar } from "./top-bar.tsx";

const NOTICE_MS = 5000;

type Shared = Omit<Board, keyof Snapshot | "now">;

function Dashboard({ snapshot, shared, isConnected }: { snapshot: Snapshot; shared: Shared; isConnected: boolean }) {
  const now = useNow(snapshot, isConnected);
  return (
    <BoardContext.Provider value={{ ...snapshot, ...shared, now }}>
      <TopBar />
      <main>
        <div class="column">
          <Ladder />
          <SuccessRate />
          <Log />
        </div>
        <div class="column">
          <Endpoints />
          <Payments />
        </div>
      </main>
      <AttemptDrawer />
    </BoardContext.Provider>
  );
}

function TokenGate({ wasRefused, onToken }: { wasRefused: boolean; onToken: (token: string) => void }) {
  return (
    <section class="card gate">
      <h1>Hookladder</h1>
      <p>This simulator was started with a token. It is kept only in this tab.</p>
      <Form submit="Open" onSubmit={({ token = "" }) => onToken(token)}>
        <Field label="Token" name="token" isSecret takesFocus pattern="\s*[!-~]+\s*" required />
        {wasRefused && (
          <p class="problem" role="alert">
            That token was refused.
          </p>
        )}
      </Form>
    </section>
  );
}

export function App() {
  const { client, state, revision, hasToken, giveToken } = useConnection();
  const [view, go] = useView();
  const [notice, setNotice] = useState<{ text: string; isProblem?: boolean }>();
  const say = useCallback((text: string) => setNotice({ text }), []);
  const complain = useCallback((error: unknown) => setNotice({ text: messageOf(error), isProblem: true }), []);
  // The banner and the token form already speak for these two.
  const onLoadFailure = useCallback(
    (error: unknown) => ["unreachable", "unauthorized"].includes(codeOf(error) ?? "") || complain(error),
    [complain],
  );
  const snapshot = useSnapshot(client, view, revision, onLoadFailure);
  useEffect(() => {
    const timer = notice && !notice.isProblem ? window.setTimeout(() => setNotice(undefined), NOTICE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);

  useEffect(() => {
    if (snapshot?.loadedFor === view) go(snapshot.gone, "replaceState");
  }, [snapshot]);

  if (state === "locked") return <TokenGate wasRefused={hasToken} onToken={giveToken} />;
  return (
    <>
      {state === "lost" && (
        <p class="banner" role="alert">
          The connection to the simulator is lost, so this may be out of date. Reconnecting…
        </p>
      )}
      {snapshot && (
        <Dashboard snapshot={snapshot} shared={{ client, view, go, say, complain }} isConnected={state === "open"} />
      )}
      <div class="notices" role="status">
        {notice && (
          <p class={notice.isProblem ? "notice problem" : "notice"}>
            {notice.text}{" "}
            <button type="button" onClick={() => setNotice(undefined)}>
              Dismiss
            </button>
          </p>
        )}
      </div>
    </>
  );
}
