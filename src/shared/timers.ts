// Taken once, at import, so that fake timers installed later by a user's test don't stall the simulator.
export const { setTimeout, clearTimeout, setInterval, clearInterval, setImmediate, clearImmediate } = globalThis;

export const areTimersFaked = (): boolean => globalThis.setImmediate !== setImmediate;

export const stopwatchMs: () => number = performance.now.bind(performance);

export const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export const nextTurn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));

/** Looked up at each call: under a user's fake timers, signatures follow the clock that their handler sees. */
export const wallNow = (): number => Date.now();
