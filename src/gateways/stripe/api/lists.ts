// The calls that most resources have: retrieve, list and search.

import * as z from "zod";
import { invalidField } from "../../../shared/errors.ts";
import type { Tree } from "../../../shared/paths.ts";
import type { Books } from "../billing/books.ts";
import { type Among, first } from "../billing/reader.ts";
import type { Kind, RecordOf } from "../billing/records.ts";
import { viewOf } from "../billing/views/all.ts";
import { noSuch } from "../errors.ts";
import { listOf } from "../objects.ts";
import { id, isIn, paging, params } from "./params.ts";
import { route } from "./route.ts";
import { parseQuery } from "./search.ts";

const PAGE_SIZE = 10;

export const nothing = params({});
export type Paging = Partial<z.output<z.ZodObject<typeof paging>>>;

/** Newest first. `from` goes on after an id, or from the start. */
export function pageOf<T extends { id?: unknown; created?: unknown }>(
  from: (after: string | undefined) => Iterable<T>,
  { limit = PAGE_SIZE, starting_after, ending_before, created }: Paging,
  url: string,
  view: (each: T) => Tree,
  fits: (each: T) => boolean = () => true,
): Tree {
  if (starting_after && ending_before) throw invalidField("ending_before", "can't be given with starting_after");
  const isWanted = (each: T) => isIn(created, each.created as number) && fits(each);
  if (ending_before === undefined) {
    const found = first(from(starting_after), limit + 1, isWanted);
    return listOf(found.slice(0, limit).map(view), url, found.length > limit);
  }
  let newer: T[] = [];
  for (const each of from(undefined)) {
    if (each.id === ending_before) return listOf(newer.slice(-limit).map(view), url, newer.length > limit);
    if (isWanted(each)) newer = [...newer.slice(-limit), each];
  }
  throw noSuch("object", ending_before, "ending_before");
}

/** For what is short enough to be read whole. */
export const within =
  <T extends { id?: unknown }>(all: T[]) =>
  (after: string | undefined): T[] => {
    const place = all.findIndex((each) => each.id === after);
    if (after !== undefined && place < 0) throw noSuch("object", after, "starting_after");
    return all.slice(place + 1);
  };

export const recordsOf =
  <K extends Kind>(books: Books, kind: K, among: Among) =>
  (after: string | undefined) => {
    if (after !== undefined && !books.find(kind, after)) throw noSuch(kind, after, "starting_after");
    if (among.customer !== undefined) books.get("customer", among.customer, "customer");
    return books.all(kind, { ...among, after });
  };

/** Whether each value that was asked for is the record's. */
export const matches = (record: object, wanted: Tree) =>
  Object.entries(wanted).every(([key, value]) => value === undefined || (record as Tree)[key] === value);

export const retrieving = (kind: Kind, path: string) =>
  route(`GET /${path}/:id`, nothing, (books, _, call) => books.get(kind, call.id));

export function listing<K extends Kind, Shape extends z.ZodRawShape>(
  kind: K,
  path: string,
  filters: Shape,
  choose: (
    wanted: Partial<z.output<z.ZodObject<Shape>>>,
    books: Books,
  ) => Among & { fits?(record: RecordOf<K>): boolean },
) {
  return route(`GET /${path}`, params({ ...paging, ...filters }), (books, given, { version }) => {
    const { fits, ...among } = choose(given as Parameters<typeof choose>[0], books);
    return pageOf(
      recordsOf(books, kind, among),
      given as Paging,
      `/v1/${path}`,
      (each) => viewOf(books, each, version),
      fits,
    );
  });
}

/** `indexed` is the field that the kind is looked up by. */
export function searching(kind: Kind, path: string, fields: string[], indexed?: string) {
  const schema = params({ query: z.string().min(1).max(5000), limit: paging.limit, page: id }, "query");
  return route(`GET /${path}/search`, schema, (books, { query, limit = PAGE_SIZE, page }, { version }) => {
    const { test, exactly } = parseQuery(query, fields);
    const from = recordsOf(books, kind, { lookup: indexed && exactly(indexed)?.toLowerCase() });
    const viewed = (record: RecordOf<Kind>) => viewOf(books, record, version);
    const found = first(from(page), limit + 1, (record) => test({ ...record, ...viewed(record) }));
    const [data, has_more] = [found.slice(0, limit), found.length > limit];
    const next_page = has_more ? data.at(-1)?.id : null;
    return { object: "search_result", data: data.map(viewed), has_more, next_page, url: `/v1/${path}/search` };
  });
}
