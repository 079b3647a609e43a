import { lookup } from "node:dns/promises";
import { badInput, cannotRun, codeOf, messageOf } from "../../shared/errors.ts";
import { parseTarget } from "../../shared/target.ts";
import { reachOf } from "../../transport/addresses.ts";

const isPublic = (address: string) => reachOf(address) === "public";

const addressesOf = async (host: string): Promise<string[]> =>
  reachOf(host) ? [host] : (await lookup(host, { all: true })).map(({ address }) => address);

export function refusePublic(hostname: string, addresses: string[]): void {
  if (!addresses.some(isPublic)) return;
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
  const addresses = await addressesOf(hostname).catch((error) => {
    if (mayBeUnknown) return [];
    throw cannotRun(
      "handler_unreachable",
      `The name ${hostname} doesn't resolve (${codeOf(error)}). Check its spelling. A public address also needs --allow-remote.`,
    );
  });
  refusePublic(hostname, addresses);
}

/** A name that doesn't resolve is left for the driver to report. */
export async function requireLocalDatabase(host: string): Promise<void> {
  const addresses = await addressesOf(host).catch(() => []);
  if (addresses.some(isPublic))
    throw badInput(
      `app.database: ${host} is a public address, and a run fills its database with fake orders. If it holds no real ones, add --allow-remote.`,
      "remote_refused",
    );
}
