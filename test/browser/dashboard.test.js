import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { overflowsSideways } from "../support/browser.js";
import { labelsOf, open, textOf } from "../support/dashboard.js";
import { PARTNER, playing, profileFile } from "../support/profiles.js";
import { handler, payAndDeliver, signers, simulator, tempFolder, withShop } from "../support/servers.js";

const MARKUP = `<img src=x onerror="document.title='owned'"><b>it's $HOME</b>`;

test("a new user adds an endpoint, pays, advances, reads the ladder and resends", async () => {
  const [sim, shop] = [await simulator(), await handler(500)];
  const page = await open(sim);
  const [ladder, endpoints] = [page.part("Ladder"), page.part("Endpoints")];
  await textOf(ladder).toContain("Add an endpoint");

  await endpoints.getByLabel("Name").fill("shop");
  await endpoints.getByLabel("URL").fill(shop.url);
  await page.press("Add endpoint");
  await textOf(endpoints).toMatch(/whsec_\w{64}/);
  await page.getByLabel("Amount").fill("150.5");
  await page.press("Make payment");
  await textOf(page.getByRole("alert")).toContain("not a whole number");
  await page.getByLabel("Amount").fill("75.000");
  await page.press("Make payment");
  expect(JSON.parse((await shop.received(1)).body).data.amount).toBe(75000);

  await page.press("+1h");
  const marks = ladder.getByRole("button", { name: /^shop/ });
  await expect
    .poll(() => labelsOf(marks))
    .toEqual(["0s", "1m", "6m", "36m"].map((at, index) => `shop, attempt ${index + 1} of 7, +${at}: 500`));
  expect(await labelsOf(ladder.getByRole("img"))).toEqual(
    ["3h06m", "9h06m", "33h06m"].map((at, index) => `shop, attempt ${index + 5} planned at +${at}`),
  );
  const [first, second] = [await marks.nth(0).boundingBox(), await marks.nth(1).boundingBox()];
  expect(second.x).toBeGreaterThan(first.x + first.width);

  await page.press("Drain");
  await textOf(ladder).toContain("exhausted");
  shop.answer = 200;
  await marks.last().focus();
  await page.keyboard.press("Enter");
  await page.press("Resend");
  await textOf(page.part("Answer")).toContain("200 after");
  await page.keyboard.press("Escape");
  await textOf(page.part("Success rate")).toContain("100%");
  expect([await page.getByRole("dialog").count(), page.problems]).toEqual([0, []]);
});

test("markup in an answer, a name and an order id stays text, in a narrow window and in curl", async () => {
  const { sim, shop, endpoint } = await withShop(
    (_, response) => void response.writeHead(500, { "Content-Type": "text/html" }).end(MARKUP),
  );
  await sim.endpoints.update("shop", { name: MARKUP });
  const { body } = await payAndDeliver(sim, { external_id: MARKUP });
  const page = await open(sim, { viewport: { width: 360, height: 700 } });
  await page.getByRole("button", { name: /attempt 1 of 7/ }).click();
  await textOf(page.part("Answer")).toContain(MARKUP);
  expect([
    await page.locator("img[src=x], b").count(),
    await page.title(),
    await overflowsSideways(page),
    page.problems,
  ]).toEqual([0, "Hookladder", false, []]);

  const { secret } = await sim.endpoints.rotate(endpoint.id);
  await page.press("Copy as curl");
  const command = await page
    .getByRole("region", { name: /signed at/ })
    .locator("pre")
    .textContent();
  const words = execFileSync("sh", ["-c", `curl() { printf '%s\\n' curl "$@"; }; ${command}`])
    .toString()
    .trim()
    .split("\n");
  const headers = { "kasera-signature-v1": words.find((word) => word.startsWith("Kasera-Signature-V1")).split(" ")[1] };
  expect([words[4], words.at(-1), signers({ headers, body }, [secret])[0]]).toEqual([shop.url, body, secret]);
});

test("the log is paged and filtered, and its filters survive a reload", async () => {
  const { sim } = await withShop();
  await sim.endpoints.add({ name: "ledger", url: (await handler(500)).url });
  for (let order = 0; order < 10; order++) await payAndDeliver(sim, { external_id: `order-${order}` });
  const page = await open(sim);
  const rows = () => expect.poll(() => page.locator("tbody tr").count());
  await rows().toBe(15);
  await page.press("Older");
  await rows().toBe(5);
  await page.getByLabel("Status").selectOption("retrying");
  await rows().toBe(10);
  await page.getByLabel("Event or order id").fill("order-3");
  await page.keyboard.press("Enter");
  await rows().toBe(1);
  expect(await page.evaluate("document.activeElement.type")).toBe("search");
  await page.reload();
  await textOf(page.locator("tbody")).toMatch(/^retrying\s+ledger\s+order-3[^\n]*\s*1 of 7$/);
  await page.press("Live");
  await rows().toBe(0);
});

test("an endpoint is disabled, faulted, rotated, edited and removed, and the form stops at five", async () => {
  const { sim } = await withShop();
  for (const name of "abcd") await sim.endpoints.add({ name });
  await sim.payments.create();
  const page = await open(sim);
  const shop = page.getByRole("listitem", { name: /^(shop|toko)$/ });
  await textOf(page.part("Endpoints")).toContain("5 of 5 used");
  expect(await page.getByRole("button", { name: "Add endpoint" }).count()).toBe(0);
  await textOf(page.part("Endpoints")).toContain("Disabled ones count too");

  await page.press("Disable", shop);
  await page.press("Pay");
  await textOf(shop).toContain("disabled, 1 held");
  await page.press("Fault", shop);
  await page.press("Start fault");
  await page.press("+1h");
  await page.press("Enable", shop);
  await page.press("Drain");
  await textOf(shop).toContain("1 exhausted");
  expect(await page.locator(".track .span").allInnerTexts()).toEqual(["held", "fault: refuse"]);
  await page.press("Clear");
  await page.press("Resend all");
  await textOf(page.part("Ladder")).toContain("delivered");

  await page.press("Ping", shop);
  await textOf(page.getByRole("status")).toContain("Ping to shop: 200");
  await page.press("Secret", shop);
  await page.press("Rotate");
  await textOf(shop).toContain("also signs for 24h");
  await page.press("Edit", shop);
  await shop.getByLabel("Name").fill("toko");
  await page.press("Save");
  await textOf(shop).toContain("toko");
  await page.press("Remove", shop);
  await page.press("Remove for good");
  await textOf(page.part("Endpoints")).toContain("4 of 5 used");
});

test("the log can be held still under traffic, and after a reset the page lets go of what is gone", async () => {
  const { sim } = await withShop();
  await payAndDeliver(sim, { external_id: "evt_concert" });
  const page = await open(sim, {}, "?q=evt_concert");
  await textOf(page.locator("tbody")).toContain("evt_concert");
  await page.goto(sim.url);
  await sim.payBatch({ count: 20 });
  await payAndDeliver(sim, { external_id: "held-on-top" });
  await textOf(page.locator("tbody")).toContain("held-on-top");
  await page.press("Hold still");
  await textOf(page.part("Deliveries")).toContain("Newer deliveries are not shown");
  await sim.payBatch({ count: 30 });
  await textOf(page.part("Success rate")).toContain("52 delivered");
  await textOf(page.locator("tbody tr").first()).toContain("held-on-top");

  await sim.reset();
  await textOf(page.getByRole("status")).toContain("The simulator was reset.");
  await textOf(page.part("Ladder")).toContain("No test events yet");
  await sim.pay({ external_id: "afterwards" });
  await textOf(page.part("Ladder")).toContain("afterwards");
});

test("it asks for the token, shows a lost connection, and recovers", async () => {
  const options = { token: "t0ken", db: join(tempFolder(), "state.db") };
  const sim = await simulator(options);
  const page = await open(sim);
  for (const token of ["wrong", "t0ken"]) {
    await page.getByLabel("Token").fill(token);
    await page.press("Open");
    await textOf(page.locator("body")).toContain(token === "wrong" ? "was refused" : "No test events yet");
  }
  await sim.close();
  await textOf(page.getByRole("alert")).toContain("connection to the simulator is lost");
  await (await simulator({ ...options, port: Number(new URL(sim.url).port) })).pay({ external_id: "afterwards" });
  await textOf(page.part("Ladder")).toContain("afterwards");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("with a profile it shows that gateway's name, events, ladder and signed string", async () => {
  const { sim } = await playing(profileFile(`currency: USD\n${PARTNER}`), { answer: 500 });
  const { event_id, body, attempts } = await payAndDeliver(sim);
  await sim.payments.create({ amount: 1999 });
  const page = await open(sim, {}, `?q=${event_id}`);
  await textOf(page.getByRole("heading", { level: 1 })).toContain("Partner");
  await textOf(page.part("Payments")).toContain("1999 (USD)");
  expect(await page.getByRole("button", { name: /^(Ping|Expire|Fail)$/ }).count()).toBe(0);
  await page.getByRole("button", { name: /attempt 1 of 4/ }).click();
  await textOf(page.part("Signed string")).toContain(
    `${/\d+/.exec(attempts[0].request_headers["x-signature"])}.${body}`,
  );
  expect(page.problems).toEqual([]);
});

test("a paid payment is refunded in part, disputed and lost", async () => {
  const sim = await simulator({ gateway: "stripe" });
  const { payment_id } = await sim.pay({ amount: 45_000 });
  const page = await open(sim);
  const paid = page.part("Latest paid");
  await paid.getByText("Refund a part").click();
  await paid.getByLabel("Part to refund").fill("10.00");
  await page.press("Refund this");
  await textOf(paid).toContain("partly refunded");
  await page.press("Dispute");
  await page.press("Lose it");
  await textOf(paid).toContain("dispute lost");
  expect(await sim.payments.get(payment_id)).toMatchObject({ refunded: 1000, dispute: "lost" });
  expect([await paid.getByRole("button").count(), page.problems]).toEqual([0, []]);
});
