import type { ServerSettings } from "../control/settings.ts";

export interface ServerLog {
  warn(message: string): void;
  error(message: string): void;
}

export interface RouteSettings {
  token: string | undefined;
  publicUrl: string | undefined;
  /** What links start with: the public URL, or else the server's own, which is known once it listens. */
  otherSecrets?: ServerSettings["otherSecrets"];
  baseUrl(): string;
  log: ServerLog;
}
