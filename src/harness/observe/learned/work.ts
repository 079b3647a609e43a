// Waits until the application has done its work on a payment, before anything is known of what that work is.

import { SECOND_MS } from "../../../shared/time.ts";
import { stopwatchMs } from "../../../shared/timers.ts";
import { isJson, type Row, type Snapshot, type TableRows } from "../../database/rows.ts";
import type { Waiting } from "../../waiting.ts";
import { amountOf, isTime, isUnset, msUntil, rowsGained } from "./cells.ts";
import { isDoneMark, isLog, isQueue, isStatus, isValuable } from "./names.ts";

/** For a job to be taken up. Then it is taken that no worker runs. */
const PATIENCE_MS = 5 * SECOND_MS;
/** A job that is due within this long, after a back-off or a lease, is waited for. */
const SOON_MS = 15 * SECOND_MS;
const MOST_QUIET_WAITS = 10;
const WAITING = /^(?:pending|queued|new|created|waiting|ready|available|running|processing|active|retry)$/i;

const TO_BE_RETRIED = /^(?:failed|error|errored|retrying|deferred|delayed|received|claimed|locked|taken)$/i;

/** What of a table could be an effect. */
function gistOf({ name, rows, sums = {}, isOutside }: TableRows): string[] {
  const isOnlyLog = isLog(name) && !isValuable(name) && !isOutside;
  const counts = ([column, cell]: [string, Row[string]]) =>
    isOnlyLog
      ? isValuable(column) || (isStatus(column) && /^paid$/i.test(cell ?? ""))
      : !isJson(cell) || cell?.[0] === "[";
  return [...rows, sums]
    .map((row) =>
      Object.entries(row)
        .filter(counts)
        .map(([, cell]) => (isTime(cell) ? amountOf(cell) : cell)),
    )
    .flatMap((cells) => (cells.length > 0 ? [JSON.stringify(cells)] : []))
    .sort();
}

/** The tables that have changed by more than a log's row or a timestamp. */
export const tablesChanged = (before: Snapshot, after: Snapshot): string[] =>
  [...after.values()].flatMap((table) => {
    const earlier = before.get(table.name);
    return String(earlier ? gistOf(earlier) : []) === String(gistOf(table)) ? [] : [table.name];
  });

/** Leaves out tables, and columns that are named as `table.column`. A status always stays. */
export function without(snapshot: Snapshot, paths: string[]): Snapshot {
  const kept = [...snapshot.values()].filter(({ name }) => !paths.includes(name));
  return new Map(
    kept.map((table) => {
      const counts = ([column]: [string, unknown]) => isStatus(column) || !paths.includes(`${table.name}.${column}`);
      return [
        table.name,
        { ...table, rows: table.rows.map((row) => Object.fromEntries(Object.entries(row).filter(counts))) },
      ];
    }),
  );
}

const cellsOf = (row: Row) => Object.entries(row).filter(([column]) => !column.includes("."));

const isPutOff = (row: Row) => cellsOf(row).some(([, cell]) => isTime(cell) && amountOf(cell) > 0);

function isOpen(table: string, row: Row): boolean {
  const states = cellsOf(row).filter(([column]) => isStatus(column));
  const marks = cellsOf(row).filter(([column]) => isDoneMark(column));
  if (marks.length > 0) return marks.every(([, cell]) => isUnset(cell));
  return states.length > 0 ? states.some(([, cell]) => WAITING.test(cell ?? "")) : isQueue(table);
}

const isWaiting = (table: string, row: Row) => !isPutOff(row) && isOpen(table, row);

/** Whether a row that is new since a lesson could be work that is still to be done. In doubt it is, since that costs only a wait. */
export function mayHoldWork(learned: Snapshot, now: Snapshot, bookkeeping: string[]): boolean {
  return [...now.values()].some(({ name, rows, size, isOutside }) => {
    const gained = isOutside ? [] : rowsGained(learned.get(name)?.rows, rows);
    const isUnfinished = (row: Row) =>
      isOpen(name, row) || isPutOff(row) || cellsOf(row).some(([, cell]) => TO_BE_RETRIED.test(cell ?? ""));
    // The new rows of some large tables can't be told from the old.
    if (isLog(name) || bookkeeping.includes(name)) return size === undefined || gained.some(isUnfinished);
    // No lesson shows a table that only a failure fills.
    return !learned.get(name)?.size && gained.length > 0;
  });
}

export class WorkWatcher {
  /** Queues whose jobs nobody has taken up. */
  readonly unserved = new Set<string>();
  /** The longest that the work has taken, where it wasn't done at the first look. */
  delayMs = 0;

  constructor(
    readonly look: () => Promise<Snapshot>,
    private readonly waiting: Waiting,
  ) {}

  /** Undefined if nothing but logs has changed by then. */
  async firstChange(before: Snapshot, withinMs: number): Promise<Snapshot | undefined> {
    return this.#until((now) => tablesChanged(before, now).length > 0, withinMs);
  }

  /** Waits for the new jobs whose rows say that they are due soon. False if there are none. */
  async finishDueJobs(before: Snapshot): Promise<boolean> {
    const openIn = (now: Snapshot) =>
      [...now.values()].flatMap(({ name, rows }) =>
        isLog(name) && !this.unserved.has(name)
          ? rowsGained(before.get(name)?.rows, rows).filter((row) => isWaiting(name, row))
          : [],
      );
    const dueInMs = (row: Row) =>
      Math.max(
        0,
        ...cellsOf(row)
          .map(([, cell]) => msUntil(cell))
          .filter((ms) => ms <= SOON_MS),
      );
    const open = openIn(await this.look());
    const due = open.map(dueInMs).filter((ms) => ms > 0);
    if (due.length === 0) return false;
    const isDone = async () => openIn(await this.look()).length <= open.length - due.length;
    await this.waiting.until(isDone, Math.max(...due) + Math.max(2 * SECOND_MS, 2 * this.delayMs));
    return true;
  }

  /** Waits for the `usual` tables to change, for new jobs to be done, and then until nothing has changed for `quietMs`. */
  async finish(before: Snapshot, usual: string[], quietMs: number, seen?: Snapshot): Promise<Snapshot> {
    const queues = (now: Snapshot) =>
      [...now.values()].flatMap(({ name, rows }) =>
        isLog(name) &&
        !this.unserved.has(name) &&
        rowsGained(before.get(name)?.rows, rows).some((row) => isWaiting(name, row))
          ? [name]
          : [],
      );
    const hasUsual = (now: Snapshot) => {
      const changed = tablesChanged(before, now);
      return usual.every((name) => changed.includes(name));
    };
    const isDone = (now: Snapshot) => hasUsual(now) && queues(now).length === 0;
    let now = seen && isDone(seen) ? seen : await this.#until(isDone, Math.max(PATIENCE_MS, 3 * this.delayMs));
    if (!now) {
      if (!hasUsual(await this.look())) await this.finishDueJobs(before);
      now = await this.look();
      for (const name of queues(now)) this.unserved.add(name);
    }
    for (let waits = 0; waits < MOST_QUIET_WAITS; waits++) {
      await this.waiting.sleep(quietMs);
      const earlier: Snapshot = now;
      now = await this.look();
      if (tablesChanged(earlier, now).length === 0 && queues(now).length === 0) break;
    }
    return now;
  }

  async #until(isDone: (now: Snapshot) => boolean, withinMs: number): Promise<Snapshot | undefined> {
    const startedAt = stopwatchMs();
    const looks: Snapshot[] = [];
    const hasCome = await this.waiting.until(async () => {
      looks.splice(1, 1, await this.look());
      return isDone(looks.at(-1) as Snapshot);
    }, withinMs);
    if (hasCome && looks.length > 1) this.delayMs = Math.max(this.delayMs, stopwatchMs() - startedAt);
    return hasCome ? looks.at(-1) : undefined;
  }
}
