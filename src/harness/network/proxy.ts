// The proxy of a run: the gateway's hosts lead to the simulator, and a service's is answered here. Any other is reached
// as before, or refused.

import { once } from "node:events";
import http, { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import https from "node:https";
import type { AddressInfo, Socket } from "node:net";
import type { Service } from "../../shared/config/app.ts";
import { codeOf } from "../../shared/errors.ts";
import { reachOf } from "../../transport/addresses.ts";
import type { Certificates } from "./authority.ts";
import type { Outgoing } from "./outgoing.ts";
import { answerTunnel, hostOf, relayRequest, relayTunnel, usersProxy } from "./relay.ts";
import { answerAs } from "./services.ts";

export interface Routing {
  gatewayHosts: readonly string[];
  services?: { listed: Service[]; outgoing: Outgoing };
  simulatorUrl: string;
  isOffline: boolean;
  /** Reached although the run is offline. */
  allowedHosts: readonly string[];
  /** The user's own, which may name a proxy. */
  env: NodeJS.ProcessEnv;
}

/** Those whose calls end at the proxy. */
export const playedHosts = ({ gatewayHosts, services }: Routing) => [
  ...gatewayHosts,
  ...(services?.listed.map(({ host }) => host) ?? []),
];

interface ProxyListener {
  /** Gives the headers to replace in a call to the gateway. */
  onCall(headers: IncomingHttpHeaders): IncomingHttpHeaders;
  onHost(host: string, isRefused: boolean): void;
  onDistrust(): void;
}

export interface RunningProxy {
  port: number;
  /** Speaks TLS as the gateway, for a program whose sockets are rerouted. */
  tlsPort: number;
  close(): void;
}

export async function startProxy(
  routing: Routing,
  { server }: Certificates,
  listener: ProxyListener,
): Promise<RunningProxy> {
  const { services, simulatorUrl, isOffline, allowedHosts, env } = routing;
  const played = playedHosts(routing);
  const agent = new http.Agent({ keepAlive: true });
  const urlOf = ({ url = "", headers }: IncomingMessage) => URL.parse(url, `http://${headers.host}`);

  function play(incoming: IncomingMessage, outgoing: ServerResponse): void {
    const asked = urlOf(incoming);
    const service = services?.listed.find(({ host }) => asked && host === hostOf(asked));
    if (services && service) return void answerAs(service, services.outgoing, incoming, outgoing);
    const { pathname, search } = URL.parse(incoming.url ?? "", "https://gateway") ?? { pathname: "/", search: "" };
    const url = new URL(simulatorUrl + pathname + search);
    const headers = { ...listener.onCall(incoming.headers), host: url.host };
    relayRequest(incoming, outgoing, url, { headers, ...(url.protocol === "http:" && { agent }) });
  }

  /** Undefined for a host that is refused. */
  function wayTo(url: URL): { via?: URL } | undefined {
    const host = hostOf(url);
    if (reachOf(host) === "loopback" || host === "0.0.0.0") return {};
    const isRefused = reachOf(host) === "link_local" || (isOffline && !allowedHosts.includes(host));
    listener.onHost(host, isRefused);
    return isRefused ? undefined : { via: usersProxy(url, env) };
  }

  // A real gateway keeps an idle connection for long, and one that closes early can collide with its reuse.
  const options = { keepAliveTimeout: 0, requestTimeout: 0, noDelay: true };
  const gateway = https.createServer({ ...options, ...server }, play);
  gateway.on("tlsClientError", (error) => /ALERT|BAD_RECORD_MAC/.test(codeOf(error) ?? "") && listener.onDistrust());

  const proxy = http.createServer(options, (incoming, outgoing) => {
    const url = urlOf(incoming);
    // A socket that was rerouted here names its host only in a header.
    if (url && played.includes(hostOf(url))) return play(incoming, outgoing);
    if (!url || !/^https?:\/\//i.test(incoming.url ?? ""))
      return void outgoing.writeHead(400).end("This is Hookladder's proxy.");
    const way = wayTo(url);
    if (way) relayRequest(incoming, outgoing, url, { ...way, agent: false });
    // An error status would pass for the host's own answer.
    else outgoing.destroy();
  });
  proxy.on("connect", ({ url: authority }, client, head) => {
    const url = URL.parse(`https://${authority}`);
    client.on("error", () => {}).unshift(head);
    if (url && played.includes(hostOf(url))) {
      answerTunnel(client, 200, "OK");
      return void (url.port === "80" ? proxy : gateway).emit("connection", client);
    }
    const way = url && wayTo(url);
    if (way) relayTunnel(client, url, way.via);
    else answerTunnel(client, 403, "Refused by Hookladder");
  });

  const sockets = new Set<Socket>();
  const [port = 0, tlsPort = 0] = await Promise.all(
    [proxy, gateway].map(async (each: http.Server) => {
      each.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
      await once(each.listen(0, "127.0.0.1"), "listening");
      return (each.address() as AddressInfo).port;
    }),
  );
  return {
    port,
    tlsPort,
    close() {
      for (const each of [proxy, gateway]) each.close();
      for (const each of [agent, ...sockets]) each.destroy();
    },
  };
}
