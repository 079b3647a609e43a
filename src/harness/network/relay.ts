// Passing on what a program has sent to the proxy.

import http, { type IncomingMessage, type RequestOptions, type ServerResponse } from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { type Duplex, pipeline } from "node:stream";
import { basicAuthorization } from "../../shared/credentials.ts";
import { withScheme } from "../../shared/target.ts";
import { bothFamilies } from "../../transport/families.ts";
import { guardedLookup } from "../../transport/lookup.ts";

export const hostOf = ({ hostname }: URL) => hostname.replace(/^\[|[\].]$/g, "");

const dialling = (host: string) => ({ ...bothFamilies(host), lookup: guardedLookup(false) });

const requestTo = (url: URL, options: RequestOptions) =>
  (url.protocol === "https:" ? https : http).request(url.origin, { ...dialling(hostOf(url)), ...options });

/** The proxy that the user's own variables name for a URL, if any. */
export function usersProxy(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = (name: string) => env[name] || env[name.toUpperCase()];
  const given = variable(`${url.protocol.slice(0, -1)}_proxy`) || variable("all_proxy");
  const isExempt = variable("no_proxy")
    ?.toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ""))
    .some((entry) => entry === "*" || [hostOf(url), url.host].some((name) => `.${name}`.endsWith(`.${entry}`)));
  return given && !isExempt ? (URL.parse(withScheme(given)) ?? undefined) : undefined;
}

const credentialsOf = ({ username, password }: URL) =>
  username ? { "proxy-authorization": basicAuthorization(percentDecode(`${username}:${password}`)) } : {};

/** A connection that is cut at the far end is cut at this one too. */
export function relayRequest(
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  url: URL,
  { via, ...options }: RequestOptions & { via?: URL },
): void {
  const { "proxy-connection": _, ...own } = incoming.headers;
  const headers = { ...own, ...options.headers, ...(via && credentialsOf(via)) };
  const path = via ? url.href : url.pathname + url.search;
  const passed = requestTo(via ?? url, { ...options, method: incoming.method, path, headers });
  passed.on("error", () => outgoing.destroy());
  passed.on("response", (answer) => {
    const { connection: _, "keep-alive": __, "transfer-encoding": ___, ...kept } = answer.headers;
    answer.on("error", () => outgoing.destroy()).pipe(outgoing.writeHead(answer.statusCode ?? 502, kept));
  });
  outgoing.on("close", () => outgoing.writableFinished || passed.destroy());
  incoming.pipe(passed);
}

export const answerTunnel = (client: Duplex, status: number, reason: string) =>
  client[status === 200 ? "write" : "end"](`HTTP/1.1 ${status} ${reason}\r\n\r\n`);

export function relayTunnel(client: Duplex, url: URL, via: URL | undefined): void {
  const port = Number(url.port || 443);
  const fail = () => answerTunnel(client, 502, "Bad Gateway");
  function join(server: Duplex): void {
    answerTunnel(client, 200, "OK");
    pipeline(client, server.off("error", fail), client, () => {});
  }
  if (!via) {
    const server = connect({ host: hostOf(url), port, noDelay: true, ...dialling(hostOf(url)) });
    server.on("error", fail).on("connect", () => join(server));
    client.on("close", () => server.destroy());
    return;
  }
  const path = `${url.hostname}:${port}`;
  const asking = requestTo(via, {
    method: "CONNECT",
    path,
    headers: { host: path, ...credentialsOf(via) },
    agent: false,
  });
  client.on("close", () => asking.destroy());
  asking.on("error", fail).end();
  asking.on("connect", ({ statusCode = 502, statusMessage = "" }, server) => {
    if (statusCode === 200) return join(server);
    server.destroy();
    answerTunnel(client, statusCode, statusMessage);
  });
}
