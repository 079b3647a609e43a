import { type Agent, request as httpRequest } from "node:http";
import type { Transport } from "./http.ts";

/** Not `fetch`, which gives up after five minutes, is slow to load, and is often mocked in a user's tests. */
export const nodeTransport =
  (agent: Agent | false): Transport =>
  async ({ method, url, headers, body, signal }, onText) => {
    const send = url.startsWith("https:") ? (await import("node:https")).request : httpRequest;
    const sized = { ...headers, "Content-Length": Buffer.byteLength(body ?? "") };
    return new Promise((resolve, reject) => {
      const request = send(url, { method, headers: sized, signal, agent }, (response) => {
        response.setEncoding("utf8").on("data", onText).on("error", reject);
        response.on("end", () => resolve(response.statusCode ?? 0));
      });
      request.on("error", reject).end(body);
    });
  };
