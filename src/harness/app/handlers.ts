import type { Gateway } from "../../gateways/gateway.ts";
import type { Mode } from "../../shared/vocabulary.ts";

/** The name of the application's endpoint. */
export const APP_ENDPOINT = "shop";

/** A real handler, under its endpoint's name. */
export interface Handler {
  name: string;
  url: string;
  mode: Mode;
  /** The endpoint's current secret. */
  secret: string;
  /** Those that it had before, which the handler may not have let go of. */
  formerSecrets: string[];
  /** Set where a diagnosis has found that it expects other requests than the real ones. */
  gateway?: Gateway;
  skewMs?: number;
}

/** The real handlers that are being tested just now, by their endpoints' names. */
export class Handlers extends Map<string, Handler> {
  /** The application's own, as every audit and scenario finds it. */
  home: Handler | undefined;
  /** That of the application's orders. */
  mode: Mode = "test";
  /** The URLs that have had their first request. */
  readonly warmed = new Set<string>();

  /** The one that hooks belong to. */
  get principal(): Handler | undefined {
    return this.get(APP_ENDPOINT) ?? this.home ?? [...this.values()][0];
  }
}
