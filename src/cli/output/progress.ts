const REFRESH_MS = 250;

/** On a terminal, shows what `describe` says until `work` ends, under each line that is added to `lasting`. Quick work shows nothing. */
export async function withProgress<T>(
  work: Promise<T>,
  describe: () => Promise<string>,
  lasting: string[] = [],
): Promise<T> {
  if (!process.stderr.isTTY) return work;
  const ended = new AbortController();
  const shown = (async () => {
    const { setInterval } = await import("node:timers/promises");
    let spinner: import("yocto-spinner").Spinner | undefined;
    try {
      for await (const _ of setInterval(REFRESH_MS, undefined, { signal: ended.signal })) {
        const text = await describe();
        if (lasting.length > 0) spinner?.clear();
        for (const line of lasting.splice(0)) console.error(line);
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
