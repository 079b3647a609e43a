// Stands between the application and its database server, so that a fault can be placed at an exact round trip.

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Socket } from "node:net";
import type { Protocol } from "./protocols.ts";

/** A statement that the application has sent, and the server doesn't have yet. One of the three has to be called. */
export interface RoundTrip {
  connection: object;
  sent: Buffer;
  pass(): void;
  cutBefore(): void;
  /** The server runs it, and the application never hears. */
  cutAfter(): void;
}

export class DatabaseRelay {
  /** How many statements have come through. */
  roundTrips = 0;
  /** Decides on each. Without one, all pass. */
  steer: ((trip: RoundTrip) => void) | undefined;
  #isRefusing = false;
  readonly #cutters = new Set<() => void>();
  readonly #server = createServer({ noDelay: true }, (client) => this.#join(client));

  constructor(
    private readonly upstream: NetConnectOpts,
    private readonly protocol: Protocol,
  ) {}

  async listen(): Promise<number> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return (this.#server.address() as AddressInfo).port;
  }

  /** Cuts every connection, and each new one, until the function that it gives is called. */
  refuse(): () => void {
    this.#isRefusing = true;
    for (const cut of this.#cutters) cut();
    return () => {
      this.#isRefusing = false;
    };
  }

  close(): void {
    this.refuse();
    this.#server.close();
  }

  #join(client: Socket): void {
    client.on("error", () => {});
    if (this.#isRefusing) return void client.resetAndDestroy();
    const server = connect(this.upstream).on("error", () => {});
    let isAwaitingAnswer = false;
    let cutsAtAnswer = false;
    const cut = () => {
      client.destroy();
      server.destroy();
    };
    this.#cutters.add(cut);
    // Ended and not destroyed, so that what was written still arrives.
    client.on("close", () => server.end());
    server.on("close", () => this.#cutters.delete(cut) && client.end());
    server.on("data", (answer) => {
      isAwaitingAnswer = false;
      if (cutsAtAnswer) cut();
      else client.write(answer);
    });
    client.on("data", (sent: Buffer) => {
      const isRoundTrip = !isAwaitingAnswer && this.protocol.isStatement(sent) && !this.protocol.isUnanswered(sent);
      isAwaitingAnswer ||= isRoundTrip;
      this.roundTrips += Number(isRoundTrip);
      if (!isRoundTrip || !this.steer) return void server.write(sent);
      client.pause();
      const pass = () => {
        server.write(sent);
        client.resume();
      };
      const cutAfter = () => {
        cutsAtAnswer = true;
        pass();
      };
      this.steer({ connection: client, sent, pass, cutBefore: cut, cutAfter });
    });
  }
}
