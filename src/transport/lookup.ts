import { lookup as dnsLookup, type LookupAddress } from "node:dns";
import type { LookupFunction } from "node:net";
import { addressRefusal, isLocalhostName } from "./addresses.ts";
import { descriptorShortage } from "./descriptors.ts";

export const ADDRESS_REFUSED = "HOOKLADDER_ADDRESS_REFUSED";

/** Many systems resolve `localhost` to one family only, while the handler listens on the other. */
const BOTH_LOOPBACKS: LookupAddress[] = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];

export const refusedAddressError = (cause: string) => Object.assign(new Error(cause), { code: ADDRESS_REFUSED });

/** The addresses that may be dialled, or an error when that leaves none. */
export function allowedAddresses(found: LookupAddress[], publicOnly: boolean): LookupAddress[] | Error {
  const refusals = found.map(({ address }) => addressRefusal(address, publicOnly));
  const allowed = found.filter((_, index) => !refusals[index]);
  return allowed.length > 0 ? allowed : refusedAddressError(refusals[0]?.cause ?? "the name has no address");
}

/** Filters inside the socket's own look-up, so the address that is checked is the one that is dialled. */
export function guardedLookup(publicOnly: boolean): LookupFunction {
  return (hostname, options, callback) => {
    const answer = (error: Error | null, found: LookupAddress[]) => {
      // Without a descriptor to read its files with, getaddrinfo says that the name is unknown.
      const allowed = error ? (descriptorShortage() ?? error) : allowedAddresses(found, publicOnly);
      if (allowed instanceof Error) callback(allowed, []);
      else callback(null, allowed);
    };
    if (isLocalhostName(hostname)) process.nextTick(answer, null, BOTH_LOOPBACKS);
    else dnsLookup(hostname, { ...options, all: true }, answer);
  };
}
