import { lookup } from "node:dns/promises";
import { badInput, cannotRun, codeOf, messageOf } from "../../shared/errors.ts";
import { parseTarget } from "../../shared/target.ts";
import { reachOf } from "../../transport/addresses.ts";

export function refusePublic(hostname: string, addresses: string[]): void {
  if (!addresses.some((address) => reachOf(address) === "public")) return;
  throw badInput(
    `${hostname} is a public address, and Hookladder sends fake payments. If that handler is yours and holds no real orders, add --allow-remote.`,
    "remote_refused",
  );
}

/** For a redirect, which is no input of the user's. */
export const whyNotLocal = (url: string): Promise<string | undefined> =>
  requireLocal(url, true).then(() => undefined, messageOf);

export async function requireLocal(url: string, mayBeUnknown = false): Promise<void> {
  const { hostname } = parseTarget(url);
  const found = reachOf(hostname)
    ? [{ address: hostname }]
    : await lookup(hostname, { all: true }).catch((error) => {
        if (mayBeUnknown) return [];
        throw cannotRun(
          "handler_unreachable",
          `The name ${hostname} doesn't resolve (${codeOf(error)}). Check its spelling. A public address also needs --allow-remote.`,
        );
      });
  refusePublic(
    hostname,
    found.map(({ address }) => address),
  );
}

/** A name that doesn't resolve is left for the driver to report. */
export async function requireLocalDatabase(host: string): Promise<void> {
  const found = reachOf(host) ? [{ address: host }] : await lookup(host, { all: true }).catch(() => []);
  if (found.some(({ address }) => reachOf(address) === "public"))
    throw badInput(
      `app.database: ${host} is a public address, and a run fills its database with fake orders. If it holds no real ones, add --allow-remote.`,
      "remote_refused",
    );
}
