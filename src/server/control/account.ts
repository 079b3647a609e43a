import type { CheckedRequests } from "../../control/requests.ts";
import type { Engine } from "../../engine/engine.ts";
import { type Route, route } from "../route.ts";

export function accountRoutes({ account }: Engine, checked: CheckedRequests): Route[] {
  const common = { url: "/account", gives: "account" } as const;
  return [
    route({ ...common, method: "GET", summary: "Read the account's limits and states", handle: () => account.read() }),
    route({
      ...common,
      method: "PATCH",
      summary: "Change some of the account's limits and states",
      body: checked.accountChanges,
      handle: ({ body }) => account.change(body),
    }),
    route({
      ...common,
      method: "DELETE",
      summary: "Put the account back as the config has it",
      handle: () => account.restore(),
    }),
  ];
}
