// A subscriber's history in plain words.

import type { HistoryLine } from "../../../control/report.ts";
import { dayOf } from "../../../shared/calendar.ts";
import { isoTime } from "../../../shared/time.ts";
import { ALL, type Move, type MoveName } from "./history.ts";
import type { Letter } from "./mailbox.ts";

const WORDS: Record<MoveName, string | undefined> = {
  subscribe: "Subscribed",
  abandon: "Began to subscribe, and never paid",
  decline: "Tried to subscribe, and the card was declined",
  return: "Opened the success page",
  renew: "Renewed",
  near_end: undefined,
  fail: "Renewal failed",
  recover: "A retry was paid",
  pay: "Paid what was owed",
  give_up: "The last retry failed",
  cancel_later: "Cancelled for the period's end, with cancel_at_period_end",
  cancel_on_date: "Cancelled for the period's end, with cancel_at alone",
  resume: "Undid the cancel",
  lapse: "The subscription ended",
  cancel_now: "Cancelled at once",
  change: "Changed plan and paid the proration",
  change_unbilled: "Changed plan",
  refund: "The last charge was refunded",
  dispute: "The last charge was disputed",
  win: "The dispute was won",
  lose: "The dispute was lost",
  wait: undefined,
  again: "Earlier events were delivered again",
};

const ORDERS = { reversed: "in reverse", together: "all at once", shuffled: "out of order" };
const COPIES = { twice: "each twice", together: "each in three copies at once" };
const FORGERIES = {
  unsigned: "with no signature",
  "wrong-secret": "signed with another secret",
  tampered: "changed after signing",
  stale: "with an old signature",
};
const NAMED_TYPES = 3;

export function mannerOf({ order, first, last, late, copies, without, inFault, forged }: Omit<Move, "do">): string {
  const ways = [
    forged && FORGERIES[forged],
    order && ORDERS[order],
    first && `${first} first`,
    last && `${last} last`,
    late && (late === ALL ? "held up" : `${late} held up`),
    copies && COPIES[copies],
    without && `without ${without}`,
    inFault,
  ].filter(Boolean);
  return ways.length > 0 ? `events ${ways.join(", ")}`.replace(/^events (?=\w+\.)/, "") : "";
}

export class Story {
  readonly lines: HistoryLine[] = [];
  /** Whether the last thing to end a subscription was a cancel at once. */
  endedByCancel = false;

  tell(at: number, move: Move): void {
    if (move.do === "cancel_now" || move.do === "subscribe") this.endedByCancel = move.do === "cancel_now";
    const text = move.forged
      ? `A ${move.do === "subscribe" ? "signup's payment" : "cancel"} was forged`
      : WORDS[move.do];
    const delivery = mannerOf(move);
    if (text) this.lines.push({ at: isoTime(at), text, ...(delivery && { delivery }) });
  }

  tellLate(at: number, letters: Letter[]): void {
    const types = [...new Set(letters.map(({ event }) => event.type))];
    const what = types.length > NAMED_TYPES ? "The events that were held up" : types.join(" and ");
    if (types.length > 0) this.lines.push({ at: isoTime(at), text: `${what} arrived`, isDelivery: true });
  }
}

/** Such as `Subscribed 3 Oct. Renewal failed 3 Nov.` The year is left out while it is this one. */
export function inSentences(lines: HistoryLine[]): string {
  const thisYear = ` ${new Date().getUTCFullYear()}`;
  return lines
    .map(({ at, text, delivery, isDelivery }) => {
      const day = isDelivery ? "" : `${text.includes(",") ? "," : ""} ${dayOf(Date.parse(at)).replace(thisYear, "")}`;
      return `${text}${day}${delivery ? ` (${delivery})` : ""}.`;
    })
    .join(" ");
}
