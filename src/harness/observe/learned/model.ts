// All that has been learned of an application.

import { changeInWords, type Effect, nameOf, type Place, pathOf } from "./effect.ts";
import { findEffects } from "./find-effects.ts";
import { findLinks } from "./find-links.ts";
import { findTotals } from "./find-totals.ts";
import { findHolds, type Hold } from "./holds.ts";
import type { Identity } from "./identity.ts";
import type { Lesson } from "./lesson.ts";
import { type Link, linksTo } from "./links.ts";
import { isLog } from "./names.ts";
import type { Total } from "./total.ts";
import { changesFor } from "./unit.ts";

export interface Model {
  links: Link[];
  effects: Effect[];
  state: Place | undefined;
  totals: Total[];
  holds: Hold[];
  bookkeeping: string[];
  /** Changes that follow no rule, and so can't be judged. */
  uneven: string[];
  /** Valuable columns of old rows, in tables too large to be watched whole, where no change was found. */
  unwatched: string[];
  /** A plainly paid order. */
  example: Identity;
}

/** `ignored` has tables and columns, each with or without its schema. */
export async function modelOf(lesson: Lesson, ignored: string[]): Promise<Model> {
  const isIgnored = (place: Place) =>
    [pathOf(place), pathOf({ ...place, table: place.table.replace(/^[^.]+\./, "") })].some((path) =>
      ignored.some((name) => `${path}.`.startsWith(`${name}.`)),
    );
  const links = findLinks(lesson.examples, lesson);
  const own = await findEffects(lesson, links, isIgnored);
  const shared = await findTotals(lesson, links, own.fulfilled, isIgnored);
  const holds = (own.state ? await findHolds(lesson, links, own.state) : []).filter((hold) => !isIgnored(hold));
  const namesOf = (kind: "bookkeeping" | "uneven") => [...new Set([...own[kind], ...shared[kind]].map(pathOf))];
  const known = [...shared.totals, ...holds].map(pathOf);
  const unwatched = [...lesson.paid.values()]
    .filter(({ name }) => !isLog(name) && !links.some(({ table }) => table === name))
    .flatMap(({ name, unsummed = [] }) => unsummed.map((column) => ({ table: name, column })))
    .filter((place) => !isIgnored(place) && !known.includes(pathOf(place)));
  return {
    unwatched: unwatched.map(pathOf),
    links: linksTo(
      own.effects.map(({ table }) => table),
      links,
    ),
    effects: own.effects,
    state: own.state,
    totals: shared.totals,
    holds,
    bookkeeping: namesOf("bookkeeping").filter((name) => !holds.some((hold) => pathOf(hold) === name)),
    uneven: namesOf("uneven"),
    example: lesson.examples[0] as Identity,
  };
}

/** Whether an order's own rows show that it was fulfilled, also after a kill. */
export const tellsOrdersApart = ({ effects }: Model) =>
  effects.some(({ isOptional, isLoose }) => !isOptional && !isLoose);

export function summaryOf({ effects, totals, holds, bookkeeping, example }: Model): string[] {
  const inWords = (each: Effect | Total) => {
    if ("unit" in each) {
      const change = changeInWords(each, changesFor(each.unit, [example.price])[0] ?? 0);
      return each.unit.perOrder === undefined ? `${change} for a price of ${example.price}` : change;
    }
    return `${nameOf(each)} ${each.paid ? `became "${[...each.paid][0]}"` : "was set"}`;
  };
  const listed = (title: string, items: string[]) => (items.length > 0 ? [`${title}: ${items.join("; ")}.`] : []);
  return [
    ...listed("For each paid order", effects.filter(({ isOptional }) => !isOptional).map(inWords)),
    ...listed("In totals that all orders share", totals.map(inWords)),
    ...listed(
      "For each order that is made",
      holds.map((hold) => changeInWords(hold, hold.perOrder)),
    ),
    ...listed("At most once", effects.filter(({ isOptional, column }) => isOptional && !column).map(inWords)),
    ...listed("Bookkeeping, which isn't judged", bookkeeping),
  ];
}
