import { expect, test } from "vitest";
import { deliveryOf, hmac, payAndDeliver, signers, simulator, withShop } from "../support/servers.js";

test("a mode has five endpoints, disabled ones included, with unique names", async () => {
  const sim = await simulator();
  for (const name of "abcde") await sim.endpoints.add({ name });
  await sim.endpoints.disable("a");
  await expect(sim.endpoints.add({ name: "f" })).rejects.toMatchObject({ status: 409, code: "endpoint_limit" });
  await expect(sim.endpoints.update("b", { name: "c" })).rejects.toMatchObject({ code: "endpoint_name_taken" });
  await sim.endpoints.add({ name: "a", mode: "live" });
  await sim.endpoints.remove("e");
  await sim.endpoints.add({ name: "f" });
  expect((await sim.endpoints.list({ mode: "test" })).data.map(({ name }) => name).join("")).toBe("fdcba");
});

test("renaming and a new URL keep the secret, and a URL can't be removed", async () => {
  const { sim, endpoint } = await withShop();
  await sim.endpoints.update("shop", { name: "toko/baru ?#", url: "localhost:1/x" });
  expect((await sim.endpoints.secret("toko/baru ?#")).secret).toBe(endpoint.secret);
  await expect(sim.endpoints.update(endpoint.id, { url: null })).rejects.toThrow("changed but not removed");
});

test("a rotation signs with both secrets for exactly 24 hours, the new one first", async () => {
  const { sim, shop, endpoint } = await withShop();
  const { secret } = await sim.endpoints.rotate("shop");
  for (const by of ["0s", "86399s", "1s"]) {
    await sim.clock.advance(by);
    await payAndDeliver(sim);
  }
  const both = [secret, endpoint.secret];
  expect(shop.requests.map((request) => signers(request, both))).toEqual([both, both, [secret]]);
  expect(shop.requests[0].headers["kasera-signature"]).toBe(hmac(secret, shop.requests[0].body));
});

test("a second rotation drops the oldest secret, also for a retry", async () => {
  const { sim, shop, endpoint } = await withShop(500);
  await payAndDeliver(sim);
  await sim.endpoints.rotate("shop", { secret: "second" });
  await sim.endpoints.rotate("shop", { secret: "third" });
  await sim.clock.next();
  expect(signers(shop.requests[1], [endpoint.secret, "second", "third"])).toEqual(["third", "second"]);
});

test("removing an endpoint fails what is unfinished, and the log still names it", async () => {
  const { sim, shop } = await withShop(500);
  await payAndDeliver(sim);
  await sim.endpoints.remove("shop");
  await sim.clock.advance("2d");
  expect(await deliveryOf(sim)).toMatchObject({ status: "failed", endpoint_name: "shop", attempt_count: 1 });
  expect(shop.requests).toHaveLength(1);
});

test("strict URLs are https and public", async () => {
  const sim = await simulator({ strict_urls: true });
  await expect(sim.endpoints.add({ name: "a", url: "localhost:1" })).rejects.toMatchObject({ code: "url_not_https" });
  await expect(sim.endpoints.add({ name: "a", url: "https://localhost:1" })).rejects.toMatchObject({
    code: "url_private",
  });
});

test("an unknown endpoint gets its likely spelling or its mode", async () => {
  const { sim } = await withShop();
  await expect(sim.endpoints.get("shpo")).rejects.toThrow('did you mean "shop"?');
  await expect(sim.endpoints.get("shop", { mode: "live" })).rejects.toThrow("there is one in test mode");
});
