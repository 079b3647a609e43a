import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createRequestListener } from "@remix-run/node-fetch-server";
import { messageOf } from "./errors.ts";
import { explainListenFailure, localUrl } from "./own-address.ts";

export type FetchHandler = (request: Request) => Response | Promise<Response>;

export interface Listener {
  url: string;
  close(): Promise<void>;
}

/** Serves a `(Request) => Response` function on loopback. What it throws becomes a 500 with the message. */
export async function listen(handler: FetchHandler, { port = 0 }: { port?: number } = {}): Promise<Listener> {
  const host = "127.0.0.1";
  const onError = (error: unknown) => new Response(`The handler threw: ${messageOf(error)}`, { status: 500 });
  const checked = async (request: Request) => {
    const response = await handler(request);
    if (typeof response?.status !== "number") throw new Error("it must return a Response");
    return response;
  };
  const server = createServer(createRequestListener(checked, { onError })).listen(port, host);
  await once(server, "listening").catch((error) => Promise.reject(explainListenFailure(error, host, port)));
  return {
    url: localUrl(server.address() as AddressInfo),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
