import { onTestFinished } from "vitest";
import { audit, listen } from "../../src/index.ts";
import { SECRET } from "./test-shop.js";

export const unpassed = ({ checks }) =>
  Object.fromEntries(checks.filter(({ verdict }) => verdict !== "pass").map(({ id, verdict }) => [id, verdict]));
export const unpassedWhereFair = ({ checks }) =>
  unpassed({ checks: checks.filter(({ verdict }) => verdict !== "n/a") });
/** The findings that are causes, without those that are said to follow from one. */
export const objected = ({ checks }) =>
  unpassedWhereFair({ checks: checks.filter(({ verdict, follows_from }) => verdict !== "skip" && !follows_from) });

export async function served(fetch) {
  const { url, close } = await listen(fetch);
  onTestFinished(close);
  return url;
}

export async function auditShop(shop, options, fetch = shop.fetch) {
  return audit({
    url: `${await served(fetch)}/webhook`,
    secret: SECRET,
    settle: "0s",
    effect_timeout: "500ms",
    new_order: shop.newOrder,
    probe: shop.probe,
    break: () => Object.assign(shop.state, { isDown: true }),
    repair: () => Object.assign(shop.state, { isDown: false }),
    ...options,
  });
}
