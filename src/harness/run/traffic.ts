import type { ApiCall } from "../../shared/payment.ts";
import { excerpt } from "../../shared/text.ts";
import type { Unsimulated } from "../report/calls.ts";

const REMEMBERED_CALLS = 8;
const MOST_UNSIMULATED = 100;

/** Ours and the gateways' ids have a digit or a capital in them, and so has a version such as v1. */
const withoutIds = (url: string) =>
  (url.split("?")[0] ?? "").replace(/(?<=\/)(?!v\d+(?:\/|$))[^/]*[\dA-Z][^/]*/g, ":id");

/** What has passed between the simulator and the application. */
export class Traffic {
  apiCalls = 0;
  /** Webhooks that were sent and have had no answer, so far or at all. */
  unanswered = 0;
  #latest: ApiCall[] = [];
  readonly #unsimulated = new Map<string, Unsimulated>();

  noteCall(made: ApiCall): void {
    this.apiCalls++;
    this.#latest = [...this.#latest, made].slice(-REMEMBERED_CALLS);
    const call = excerpt(`${made.method} ${withoutIds(made.url)}`);
    if (made.refusal?.isUnsimulated)
      this.#count({ call, reason: made.status === 404 ? undefined : made.refusal.message });
    for (const parameter of made.ignored ?? []) this.#count({ call, parameter });
  }

  /** The last few, of those that came after `apiCalls` was `count`. */
  callsSince(count: number): ApiCall[] {
    return count < this.apiCalls ? this.#latest.slice(count - this.apiCalls) : [];
  }

  get unsimulated(): Unsimulated[] {
    return [...this.#unsimulated.values()].map((each) => ({ ...each }));
  }

  #count(what: Omit<Unsimulated, "count">): void {
    const key = JSON.stringify(what);
    const known = this.#unsimulated.get(key);
    if (known) known.count++;
    else if (this.#unsimulated.size < MOST_UNSIMULATED) this.#unsimulated.set(key, { ...what, count: 1 });
  }
}
