import { useEffect } from "preact/hooks";
import { invalidField, messageOf } from "../shared/errors.ts";
import { AttemptDrawer, openDelivery } from "./attempt/drawer.tsx";
import { Endpoints } from "./endpoints/endpoints.tsx";
import { Ladder } from "./ladder/ladder.tsx";
import { Log } from "./log.tsx";
import { Paid } from "./paid.tsx";
import { Field, Form, type Values } from "./parts/form.tsx";
import { Messages } from "./parts/messages.tsx";
import { Payments } from "./payments.tsx";
import { Refunds } from "./refunds.tsx";
import { type Board, BoardContext } from "./state/board.ts";
import { type LinkState, useConnection } from "./state/connection.ts";
import { MessagesContext, useMessage } from "./state/messages.ts";
import { useSnapshot } from "./state/snapshot.ts";
import { useView } from "./state/view.ts";
import { Subscriptions } from "./subscriptions/subscriptions.tsx";
import { SuccessRate } from "./success-rate.tsx";
import { TopBar } from "./top-bar.tsx";

const TROUBLES: Partial<Record<LinkState, string>> = {
  lost: "The connection to the simulator is lost, so this may be out of date. Reconnecting…",
  silent: "The simulator isn't answering, so this may be out of date. Is its process suspended?",
};

function Dashboard({ board, trouble }: { board: Board; trouble: string | undefined }) {
  const messages = <Messages trouble={trouble} />;
  return (
    <BoardContext.Provider value={board}>
      {/* The drawer covers the page and makes it inert, so the messages move into it. */}
      {!openDelivery(board) && messages}
      <TopBar />
      <main aria-busy={board.loadedFor !== board.view}>
        <div class="column">
          <Ladder />
          <Subscriptions />
          <SuccessRate />
          <Log />
        </div>
        <div class="column">
          <Endpoints />
          <Payments />
          <Paid />
          <Refunds />
        </div>
      </main>
      <AttemptDrawer>{messages}</AttemptDrawer>
    </BoardContext.Provider>
  );
}

function TokenGate({ wasRefused, onToken }: { wasRefused: boolean; onToken: (token: string) => void }) {
  function submit({ token = "" }: Values): void {
    if (!/^[!-~]+$/.test(token))
      throw invalidField(
        "token",
        token ? "has only plain letters, digits and signs, with no space or accent" : "is required",
      );
    onToken(token);
  }
  return (
    <section class="card gate">
      <h1>Hookladder</h1>
      <p>This simulator was started with a token. It is kept only in this tab.</p>
      <Form submit="Open" onSubmit={submit}>
        <Field label="Token" name="token" isSecret takesFocus />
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
  const { message, show, endProblem } = useMessage();
  const { client, state, revision, refresh, toldTime, hasToken, giveToken } = useConnection(() =>
    show({ text: "The simulator was reset." }),
  );
  const [view, go] = useView();
  const { snapshot, failure } = useSnapshot(client, view, revision, (changes) => go(changes, "replaceState"));
  // A problem belongs to what was on the screen, and to the connection that it happened on.
  useEffect(endProblem, [view]);
  useEffect(() => void (state === "open" && endProblem()), [state]);

  const trouble = TROUBLES[state] ?? (failure ? `This may be out of date. ${messageOf(failure)}` : undefined);
  const now = Math.max(toldTime ?? 0, snapshot ? Date.parse(snapshot.clock.now) : 0);
  return (
    <MessagesContext.Provider value={{ message, show, refresh }}>
      {state === "locked" ? (
        <TokenGate wasRefused={hasToken} onToken={giveToken} />
      ) : snapshot ? (
        <Dashboard board={{ ...snapshot, client, view, go, now, hasToken }} trouble={trouble} />
      ) : (
        <Messages trouble={trouble} />
      )}
    </MessagesContext.Provider>
  );
}
