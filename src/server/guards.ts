// Whoever can call the simulator can have a signed "paid" sent to the user's handler.

import type { IncomingHttpHeaders } from "node:http";
import type { onRequestHookHandler } from "fastify";
import { bearerOf, isSameSecret } from "../shared/credentials.ts";
import { badInput, HookladderError } from "../shared/errors.ts";
import { reachOf } from "../transport/addresses.ts";

export function checkListenAddress(host: string, token: string | undefined): void {
  if (token || reachOf(host) === "loopback") return;
  const message = `Listening on ${host} lets other machines send signed payments to your handler, so it needs a token. Give one with --token or HOOKLADDER_TOKEN.`;
  throw badInput(message, "token_required");
}

export function requireToken(token: string): onRequestHookHandler {
  return ({ headers }, _, done) => {
    if (isSameSecret(bearerOf(headers), token)) return done();
    const message = "This simulator needs its token as the bearer. Give it with --token or HOOKLADDER_TOKEN.";
    done(new HookladderError(401, "unauthorized", message));
  };
}

function isOwnHost(host: string, publicUrl: string | undefined): boolean {
  const name = host.replace(/:\d+$/, "").toLowerCase();
  if (name === "host.docker.internal" || reachOf(name.replace(/^\[|\]$/g, "")) === "loopback") return true;
  return publicUrl !== undefined && name === new URL(publicUrl).hostname;
}

function isCrossOrigin(headers: IncomingHttpHeaders, publicUrl: string | undefined): boolean {
  const { origin, host, "sec-fetch-site": site } = headers;
  if (site === "cross-site" || site === "same-site") return true;
  return origin !== undefined && origin !== `http://${host}` && origin !== (publicUrl && new URL(publicUrl).origin);
}

/** Without a token, this is what keeps a web page from driving the simulator. */
export function refuseOtherSites(publicUrl: string | undefined): onRequestHookHandler {
  let lastOwnHost: string | undefined;
  return ({ headers, method }, _, done) => {
    const host = headers.host ?? "";
    if (host !== lastOwnHost && !isOwnHost(host, publicUrl)) {
      const message = `The host name "${host}" is refused. Start the simulator with --token to reach it by any name.`;
      return done(new HookladderError(403, "forbidden_host", message));
    }
    lastOwnHost = host;
    if (method !== "GET" && method !== "HEAD" && isCrossOrigin(headers, publicUrl)) {
      return done(new HookladderError(403, "forbidden_origin", "A page on another origin can't change the simulator."));
    }
    done();
  };
}
