// One subscriber's events, on their way to the application. None is later than the gateway could make it.

import type { GatewayEvent } from "../../../gateways/event.ts";
import type { SubscriberTesting } from "../../../gateways/model/subscribers.ts";
import { Dice } from "../dice.ts";
import type { Sent, Tampering } from "../requests.ts";
import { ALL, type Move } from "./history.ts";

const MOST_TRIES = 4;

export interface Letter {
  event: GatewayEvent;
  /** On the subscriber's clock. */
  at: number;
  tries: number;
  tampering?: Tampering;
  sent?: Sent;
  wasInFault?: boolean;
}

export type Send = (event: GatewayEvent, tampering?: Tampering) => Promise<Sent>;
type Manner = Omit<Move, "do">;

function arranged(letters: Letter[], { order, seed = 0, first, last }: Manner): Letter[] {
  const ordered =
    order === "reversed" ? letters.toReversed() : order === "shuffled" ? new Dice(seed).shuffled(letters) : letters;
  const rank = ({ event: { type } }: Letter) => (type === first ? -1 : Number(type === last));
  return ordered.toSorted((a, b) => rank(a) - rank(b));
}

export class Mailbox {
  manner: Manner = {};
  /** Every one that has been sent, by its first try. */
  readonly sent: Letter[] = [];
  #fresh: Letter[] = [];
  #late: Letter[] = [];
  #refused: Letter[] = [];
  /** Only those that are likely to matter wait for a fault, since each may take as long as a timeout in it. */
  #forFault: Letter[] = [];

  constructor(private readonly limits: Pick<SubscriberTesting, "lateMs" | "againMs" | "types">) {}

  add(event: GatewayEvent, at: number, tampering?: Tampering): void {
    const [{ late, without, inFault }, letter] = [this.manner, { event, at, tries: 0, tampering }];
    if (late === ALL || late === event.type) this.#late.push(letter);
    else if (inFault && this.limits.types.decisive.includes(event.type)) this.#forFault.push(letter);
    else if (event.type !== without) this.#fresh.push(letter);
  }

  /** Those that can still be sent by hand. Gives how many there are. */
  sendAgain(now: number): number {
    const earlier = new Map(
      this.sent.filter(({ at }) => now - at <= this.limits.againMs).map((each) => [each.event.id, each]),
    );
    for (const { event } of earlier.values()) this.add(event, now);
    return earlier.size;
  }

  /** Lets go of those that were held back and can't wait until then. Gives them. */
  releaseBefore(at: number): Letter[] {
    const isDue = (letter: Letter) => letter.at + this.limits.lateMs < at;
    const due = this.#late.filter(isDue);
    this.#late = this.#late.filter((letter) => !isDue(letter));
    this.#fresh.push(...due);
    return due;
  }

  /** Whether it has something that must go before then. A move that is delivered out of order gathers its events. */
  hasDueBefore(at: number): boolean {
    const { order, first, last } = this.manner;
    const patienceMs = order || first || last ? this.limits.lateMs : -1;
    return this.#refused.length > 0 || this.#fresh.some((letter) => letter.at + patienceMs < at);
  }

  /** Refused at every try. */
  get neverTaken(): Letter[] {
    return this.sent.filter(({ tries, sent }) => tries >= MOST_TRIES && !sent?.answer.acknowledged);
  }

  /** What was refused before goes last, as a retry would. */
  async deliver(send: Send, isInFault = false): Promise<void> {
    const { order, copies } = this.manner;
    const [fresh, retries] = [
      arranged((isInFault ? this.#forFault : this.#fresh).splice(0), this.manner),
      this.#refused.splice(0),
    ];
    const post = async (letter: Letter) => {
      const once = () => send(letter.event, letter.tampering);
      if (letter.tries++ === 0) this.sent.push(Object.assign(letter, { wasInFault: isInFault }));
      const all = copies === "together" ? await Promise.all([once(), once(), once()]) : [await once()];
      if (copies === "twice") all.push(await once());
      letter.sent = all.find(({ answer }) => answer.acknowledged) ?? all[0];
      if (!letter.sent?.answer.acknowledged && !letter.tampering && letter.tries < MOST_TRIES)
        this.#refused.push(letter);
    };
    if (order === "together" || isInFault) await Promise.all(fresh.splice(0).map(post));
    for (const letter of [...fresh, ...retries]) await post(letter);
  }
}
