import { createContext } from "preact";
import { useEffect, useState } from "preact/hooks";

const NEWS_MS = 5000;

export interface Message {
  text: string;
  isProblem?: boolean;
  /** The form that shows it. Without one, it is shown at the foot of the page. */
  form?: HTMLFormElement;
}

export interface Messages {
  message?: Message;
  show(message: Message | undefined): void;
  /** Reads the server again. */
  refresh(): void;
}

export const MessagesContext = createContext<Messages>({ show() {}, refresh() {} });

/** There is one message at a time, and the next action ends it. News also ends by itself. */
export function useMessage() {
  const [message, show] = useState<Message>();
  useEffect(() => {
    const timer = message && !message.isProblem ? window.setTimeout(() => show(undefined), NEWS_MS) : undefined;
    return () => clearTimeout(timer);
  }, [message]);
  const endProblem = () => show((shown) => (shown?.isProblem ? undefined : shown));
  return { message, show, endProblem };
}
