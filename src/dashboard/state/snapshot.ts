import { useEffect, useRef, useState } from "preact/hooks";
import type { Client } from "../../control/client/client.ts";
import { load, type Snapshot } from "./load.ts";
import type { View } from "./view.ts";

/** The one source of what the page shows. One load runs at a time, so a burst of changes doesn't pile up. */
export function useSnapshot(
  client: Client,
  view: View,
  revision: string | undefined,
  correct: (changes: Partial<View>) => void,
) {
  const [loaded, setLoaded] = useState<{ snapshot?: Snapshot; failure?: unknown }>({});
  const queue = useRef<{ next?: () => Promise<void>; isBusy: boolean; view?: View }>({ isBusy: false }).current;
  queue.view = view;

  function take(snapshot: Snapshot): void {
    if (Object.keys(snapshot.corrections).length === 0) setLoaded({ snapshot });
    else if (snapshot.loadedFor === queue.view) correct(snapshot.corrections);
  }

  useEffect(() => {
    if (revision === undefined) return;
    queue.next = () => load(client, view).then(take, (failure) => setLoaded((before) => ({ ...before, failure })));
    if (queue.isBusy) return;
    queue.isBusy = true;
    void (async () => {
      for (let next = queue.next; next; next = queue.next) {
        queue.next = undefined;
        await next();
      }
      queue.isBusy = false;
    })();
  }, [client, view, revision]);
  return loaded;
}
