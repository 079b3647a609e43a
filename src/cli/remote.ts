import type { Client } from "../client/client.ts";
import { connect } from "../client/connect.ts";
import type { Mode } from "../provider/rules.ts";

/** Flags hold whatever was typed. Where their type says more, the server is what checks it. */
export interface RemoteFlags {
  server: string;
  token?: string;
  json?: boolean;
  mode?: Mode;
}

export const clientOf = ({ server, token }: RemoteFlags): Client => connect(server, { token });
