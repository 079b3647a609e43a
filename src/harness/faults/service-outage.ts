import type { Outgoing } from "../network/outgoing.ts";
import type { Fault } from "./fault.ts";

/** The mail sink and the services refuse everything. */
export const serviceOutage = (outgoing: Outgoing): Fault => ({
  apply: async () => void Object.assign(outgoing, { isDown: true }),
  undo: async () => void Object.assign(outgoing, { isDown: false }),
  isApplied: () => outgoing.isDown,
});
