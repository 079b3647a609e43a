import { DEFAULT_PORT } from "../../shared/own-address.ts";
import { useBoard } from "../state/board.ts";
import { BASE_URL } from "../state/connection.ts";

const USUAL_URLS = ["127.0.0.1", "localhost"].map((host) => `http://${host}:${DEFAULT_PORT}`);

/** A command with the flags that aim it at this simulator and mode. */
export function Command({ words }: { words: string }) {
  const { mode, hasToken } = useBoard();
  const flags = [
    mode === "live" && "--mode live",
    !USUAL_URLS.includes(BASE_URL) && `--server ${BASE_URL}`,
    hasToken && "--token YOUR_TOKEN",
  ];
  return <code>{["hookladder", words, ...flags].filter(Boolean).join(" ")}</code>;
}
