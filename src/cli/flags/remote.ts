import type { Client } from "../../control/client/client.ts";
import { connect } from "../../control/client/connect.ts";
import type { Mode } from "../../shared/vocabulary.ts";

/** Flags hold whatever was typed. Where their type says more, the server is what checks it. */
export interface RemoteFlags {
  server: string;
  token?: string;
  json?: boolean;
  mode?: Mode;
}

export const clientOf = ({ server, token }: RemoteFlags): Client => connect(server, { token });

export const zoneOf = async (flags: RemoteFlags) => (await clientOf(flags).gateway()).time_zone;
