import type { Call, Caller } from "../../control/client/caller.ts";
import { nothing } from "../../control/requests.ts";
import { validate } from "../../shared/input/validate.ts";
import { withinLimits } from "../../shared/json.ts";
import { nextTurn } from "../../shared/timers.ts";
import type { Route } from "../route.ts";

/** The control routes without HTTP, for the harness: a search makes dozens of calls for each schedule. */
export function directCall(routes: Route[]): Caller["call"] {
  const patterns = routes.map((each) => [new RegExp(`^${each.url.replace(":id", "([^/]+)")}$`), each] as const);
  return async <T>(method: string, path: string, { query = {}, body = {} }: Call = {}) => {
    const [pattern, found] = patterns.find(([each, route]) => route.method === method && each.test(path)) ?? [];
    if (!found) throw new Error(`There is no route ${method} ${path}.`);
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    // A loop of calls has to let sockets, timers and signals in, as it would over HTTP.
    await nextTurn();
    return (await found.handle({
      id: decodeURIComponent(pattern?.exec(path)?.[1] ?? ""),
      query: validate(found.query ?? nothing, Object.fromEntries(new URLSearchParams(given))),
      body: validate(found.body ?? nothing, JSON.parse(JSON.stringify(withinLimits(body, "The body")))),
    })) as T;
  };
}
