import { networkInterfaces } from "node:os";

/** These tests name real gateways, so they don't begin while there is a way out. */
export default function requireIsolation() {
  if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("Run this through test/support/isolated.sh.");
}
