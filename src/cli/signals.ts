const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;

/** Runs `stop` at the first signal. A second one ends the process at once. */
export function onStopSignal(stop: () => Promise<void>): void {
  const onSignal = () => {
    for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
    void stop();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
}
