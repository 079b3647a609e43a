import type { Gateway } from "../../gateways/gateway.ts";
import type { OpenOrder, OwnEvent } from "../app/open-order.ts";
import type { Handler, Sent, Tampering } from "../app/requests.ts";
import type { Rig } from "../rig.ts";

/** Orders are made ahead, several at once. An audit of one check shouldn't leave many unused, so the batches grow. */
const LARGEST_BATCH = 8;

/** What the checks of one audit share. */
export class Session {
  readonly rig: Rig;
  readonly gateway: Gateway;
  readonly handler: Handler;
  /** The words that repeat this audit, for `--only` to follow. */
  readonly command: string;
  readonly #spareOrders: OpenOrder[] = [];
  #batch = 1;
  #takesCurrentAlone: Promise<boolean> | undefined;

  constructor(rig: Rig, handler: Handler, command: string) {
    this.rig = rig;
    this.gateway = rig.gateway;
    this.handler = handler;
    this.command = command;
  }

  async order(isOwn = true): Promise<OpenOrder> {
    if (!isOwn) return this.rig.openOrder(this.handler, true);
    if (this.#spareOrders.length === 0) {
      this.#spareOrders.push(...(await this.rig.openOrders(this.#batch, this.handler)));
      this.#batch = Math.min(this.#batch * 2, LARGEST_BATCH);
    }
    return this.#spareOrders.shift() ?? this.order();
  }

  send(event: OwnEvent, tampering?: Tampering): Promise<Sent> {
    return this.rig.send(this.handler, event, tampering);
  }

  /** Whether the handler can do without the deprecated header. */
  takesRequestsWithout(deprecatedHeader: string): Promise<boolean> {
    this.#takesCurrentAlone ??= (async () => {
      const event = await (await this.order()).settle();
      return (await this.send(event, { headers: { [deprecatedHeader]: null } })).answer.acknowledged;
    })();
    return this.#takesCurrentAlone;
  }
}
