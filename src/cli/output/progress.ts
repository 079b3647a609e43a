const REFRESH_MS = 250;

/** On a terminal, shows what `describe` says until `work` ends. Quick work shows nothing. */
export async function withProgress<T>(work: Promise<T>, describe: () => Promise<string>): Promise<T> {
  if (!process.stderr.isTTY) return work;
  const ended = new AbortController();
  const shown = (async () => {
    const { setInterval } = await import("node:timers/promises");
    let spinner: import("yocto-spinner").Spinner | undefined;
    try {
      for await (const _ of setInterval(REFRESH_MS, undefined, { signal: ended.signal })) {
        const text = await describe();
        spinner ??= (await import("yocto-spinner")).default({ text, handleSignals: false }).start();
        spinner.text = text;
      }
    } catch {
      // Either the work has ended, or it is about to fail for the same reason and say so.
    }
    spinner?.stop();
  })();
  try {
    return await work;
  } finally {
    ended.abort();
    await shown;
  }
}

/** Shows each step that `work` reports: on a terminal in one line, and in a log as a line for each part. */
export function withSteps<T>(work: (onProgress: (doing: string) => void) => Promise<T>, isLogged: boolean): Promise<T> {
  let current = "";
  const partOf = (doing: string) => doing.split(":")[0];
  const onProgress = (doing: string) => {
    if (isLogged && !process.stderr.isTTY && partOf(doing) !== partOf(current)) console.error(`${partOf(doing)}…`);
    current = doing;
  };
  return withProgress(work(onProgress), async () => current);
}
