import type { CheckedRequests } from "../../control/requests.ts";
import type { Engine } from "../../engine/engine.ts";
import { type Route, route } from "../route.ts";

export function accountRoutes({ account }: Engine, checked: CheckedRequests): Route[] {
  return [
    route("GET /account", "Read the account's limits and states", { gives: "account", handle: () => account.read() }),
    route("PATCH /account", "Change some of the account's limits and states", {
      gives: "account",
      body: checked.accountChanges,
      handle: ({ body }) => account.change(body),
    }),
    route("DELETE /account", "Put the account back as the config has it", {
      gives: "account",
      handle: () => account.restore(),
    }),
  ];
}
