// What the application has sent to the mail sink and to its services.

export const MAIL = "mail";
/** A search may go on for hours, and only looks back at its latest orders. */
const KEPT_MESSAGES = { most: 6000, least: 3000 };

export interface Message {
  /** `mail`, or a service's host. */
  channel: string;
  fields: Record<string, string | undefined>;
}

export class Outgoing {
  isDown = false;
  /** How many were refused while it was down. */
  refusals = 0;
  /** Oldest first. */
  readonly messages: Message[] = [];
  forgotten = 0;
  mailConnections = 0;
  readonly #keys = new Map<string, Message>();

  /** Whether it is refused. */
  refuses(): boolean {
    this.refusals += Number(this.isDown);
    return this.isDown;
  }

  /** A repeat under the same idempotency key is not a second one. */
  add(message: Message, headers: Iterable<[name: string, value: unknown]>): void {
    const [, given] = [...headers].find(([name]) => /idempoten/i.test(name)) ?? [];
    const key = `${message.channel} ${given}`;
    if (given && this.#keys.has(key)) return;
    if (given) this.#keys.set(key, message);
    if (this.messages.push(message) <= KEPT_MESSAGES.most) return;
    const oldest = new Set(this.messages.splice(0, KEPT_MESSAGES.most - KEPT_MESSAGES.least));
    for (const [name, keyed] of this.#keys) if (oldest.has(keyed)) this.#keys.delete(name);
    this.forgotten += oldest.size;
  }
}
