// Input is kept, and messages last as long as their cause.

import { join } from "node:path";
import { expect, test } from "vitest";
import { countOf, open, textOf } from "../support/dashboard.js";
import { serve } from "../support/processes.js";
import { handler, payAndDeliver, simulator, tempFolder } from "../support/servers.js";

const portOf = ({ url }) => Number(new URL(url).port);

test.each(["apikey", "user:p%40ss"])("editing a URL's path keeps its credential %s", async (credential) => {
  const [sim, shop] = [await simulator(), await handler()];
  await sim.endpoints.add({ name: "shop", url: shop.url.replace("//", `//${credential}@`) });
  await payAndDeliver(sim);
  const page = await open(sim);
  await page.press("Edit");
  const url = page.getByRole("listitem", { name: "shop" }).getByLabel("URL");
  const shown = await url.inputValue();
  await url.fill(shown.replace("127.0.0.1", "localhost"));
  await page.press("Save");
  await textOf(page.getByRole("alert")).toContain("URL: has the masked password or key");
  await url.fill(`${shown}/v2`);
  await page.press("Save");
  await countOf(url).toBe(0);
  await payAndDeliver(sim);
  const [before, after] = shop.requests;
  expect([after.url, after.headers.authorization]).toEqual(["/hook/v2", before.headers.authorization]);
});

test("a token that was refused is tried again when it is typed again", async () => {
  const first = await simulator({ token: "A" });
  const page = await open(first);
  const give = async () => {
    await page.getByLabel("Token").fill("A");
    await page.press("Open");
    await textOf(page.part("Ladder")).toContain(`hookladder pay --server ${first.url} --token YOUR_TOKEN`);
  };
  await give();
  await first.close();
  const second = await simulator({ token: "B", port: portOf(first) });
  await textOf(page.getByRole("alert")).toContain("That token was refused.");
  await second.close();
  await simulator({ token: "A", port: portOf(first) });
  await give();
});

test("a suspended server gets a banner, which the drawer doesn't cover", async () => {
  const server = await serve(["--db", ":memory:"]);
  await server.cli("pay");
  const page = await open(server, { viewport: { width: 375, height: 700 } });
  await page.getByRole("button", { name: /^Attempts of/ }).click();
  await page.getByRole("dialog").waitFor();
  server.child.kill("SIGSTOP");
  await textOf(page.getByRole("dialog").getByRole("alert")).toContain("isn't answering");
  server.child.kill("SIGCONT");
  await countOf(page.getByRole("alert")).toBe(0);
});

test("a problem ends with a reconnection or another mode, and what was typed stays", async () => {
  const options = { db: join(tempFolder(), "state.db") };
  const sim = await simulator(options);
  const page = await open(sim);
  const payments = page.part("Payments");
  await page.getByLabel("Order id", { exact: true }).fill("x".repeat(65));
  await page.press("Make payment");
  await textOf(payments.getByRole("alert")).toMatch(/^Order id: /);
  await page.press("Live");
  await countOf(page.getByRole("alert")).toBe(0);

  await sim.close();
  await page.press("Make payment");
  await textOf(payments.getByRole("alert")).toContain("failed");
  await simulator({ ...options, port: portOf(sim) });
  await countOf(page.getByRole("alert")).toBe(0);
  expect(await page.getByLabel("Order id", { exact: true }).inputValue()).toHaveLength(65);
});

test("a form's problems name its labels", async () => {
  const sim = await simulator();
  await sim.endpoints.add({ name: "shop" });
  const page = await open(sim);
  await page.press("Fault");
  await page.getByLabel("Lasts for").fill("6h");
  await page.getByLabel("Or for attempts").fill("3");
  await page.press("Start fault");
  await textOf(page.getByRole("alert")).toBe('Or for attempts: give either "Lasts for" or "Or for attempts", not both');
  await page.getByLabel("Or for attempts").fill("some");
  await page.press("Start fault");
  await textOf(page.getByRole("alert")).toBe('Or for attempts: "some" is not a whole number');
});

test("a pending payment links to its checkout page", async () => {
  const sim = await simulator();
  const { checkout_url } = await sim.payments.create();
  const page = await open(sim);
  expect(await page.getByRole("link", { name: "Checkout page" }).getAttribute("href")).toBe(checkout_url);
});

test("an edit outlasts a look at another panel, and a typed id joins a chosen status", async () => {
  const sim = await simulator();
  await sim.endpoints.add({ name: "shop" });
  for (const external_id of ["one", "two"]) await sim.pay({ external_id });
  const page = await open(sim);
  const url = page.getByRole("listitem", { name: "shop" }).getByLabel("URL");
  await page.press("Edit");
  await url.fill("localhost:1/new");
  await page.press("Secret");
  await page.press("Edit");
  expect(await url.inputValue()).toBe("localhost:1/new");

  await page.getByLabel("Event or order id").fill("one");
  await page.getByLabel("Status").selectOption("no_endpoint");
  await countOf(page.locator("tbody tr")).toBe(1);
});
