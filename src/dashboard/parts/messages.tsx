import { useContext } from "preact/hooks";
import { MessagesContext } from "../state/messages.ts";

/** `trouble` is why the page may be out of date. */
export function Messages({ trouble }: { trouble: string | undefined }) {
  const { message, show } = useContext(MessagesContext);
  return (
    <>
      {trouble && (
        <p class="banner" role="alert">
          {trouble}
        </p>
      )}
      <div class="notices" role="status">
        {message && !message.form && (
          <p class={message.isProblem ? "notice problem" : "notice"}>
            {message.text}{" "}
            <button type="button" onClick={() => show(undefined)}>
              Dismiss
            </button>
          </p>
        )}
      </div>
    </>
  );
}
