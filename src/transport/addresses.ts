import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

export type Reach = "loopback" | "link_local" | "private" | "public";

export const isLocalhostName = (host: string) => /(?:^|\.)localhost\.?$/i.test(host);

/** How far away a host is. Undefined for a name, which only a look-up can place. */
export function reachOf(host: string): Reach | undefined {
  if (isLocalhostName(host)) return "loopback";
  if (!isIP(host)) return undefined;
  const range = ipaddr.process(host).range();
  if (range === "loopback") return "loopback";
  if (range === "linkLocal") return "link_local";
  return range === "unicast" ? "public" : "private";
}

export interface AddressRefusal {
  code: "url_link_local" | "url_private";
  cause: string;
}

/** Link-local addresses are never dialled, since cloud metadata services live there. */
export function addressRefusal(host: string, publicOnly: boolean): AddressRefusal | undefined {
  const reach = reachOf(host);
  if (reach === "link_local") return { code: "url_link_local", cause: `${host} is link-local, which is never allowed` };
  if (publicOnly && reach && reach !== "public") {
    return { code: "url_private", cause: `${host} is not a public address, which strict URLs require` };
  }
  return undefined;
}
