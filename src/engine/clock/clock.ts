import { LIMITS } from "../../shared/limits.ts";
import type { ClockRecord } from "../../store/clock.ts";
import type { EngineSettings } from "../settings.ts";

/** Simulated time. It only goes forward, whatever the wall clock does, until `restart`. */
export class Clock {
  readonly #wallNow: () => number;
  #now: number;
  #wall: number;
  #speed: number;
  #suspended = false;

  constructor(stored: ClockRecord | undefined, { wallNow, speed, startTime }: EngineSettings) {
    this.#wallNow = wallNow;
    this.#wall = wallNow();
    const downtime = stored && stored.speed > 0 ? Math.max(0, this.#wall - stored.wall) : 0;
    this.#now = stored ? stored.now + downtime : (startTime ?? this.#wall);
    this.#speed = speed ?? stored?.speed ?? 1;
  }

  get speed(): number {
    return this.#speed;
  }

  get isRunning(): boolean {
    return this.#speed > 0 && !this.#suspended;
  }

  now(): number {
    const wall = this.#wallNow();
    if (this.isRunning) this.moveTo(this.#now + (wall - this.#wall) * this.#speed);
    this.#wall = wall;
    return Math.floor(this.#now);
  }

  moveTo(time: number): void {
    this.#now = Math.min(Math.max(this.#now, time), LIMITS.lastInstantMs);
  }

  setSpeed(speed: number): void {
    this.now();
    this.#speed = speed;
  }

  setSuspended(suspended: boolean): void {
    this.now();
    this.#suspended = suspended;
  }

  restart(record: ClockRecord): void {
    this.#now = record.now;
    this.#wall = record.wall;
  }

  record(): ClockRecord {
    return { now: this.now(), wall: this.#wall, speed: this.#speed };
  }
}
