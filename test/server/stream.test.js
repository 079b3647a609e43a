import { once } from "node:events";
import { get } from "node:http";
import { expect, test } from "vitest";
import { http, simulator, withShop } from "../support/servers.js";

test("a reader that stops reading misses attempts, and is told how many", async () => {
  const { sim } = await withShop((_, response) => void response.end("x".repeat(16_000)));
  const [stream] = await once(get(`${sim.url}/control/stream?attempts=true`), "response");
  await sim.payBatch({ count: 2000 });
  await sim.clock.advance("0s");

  let text = "";
  for await (const chunk of stream) {
    text += chunk;
    if (/"missed":\d+}/.test(text.slice(-chunk.length - 30))) break;
  }
  const missed = Number(/"missed":(\d+)/.exec(text)[1]);
  expect(missed).toBeGreaterThan(0);
  expect(text.split("event: attempt").length - 1 + missed).toBe(2000);
});

test("the dashboard is served with a strict policy, and without the token", async () => {
  const { status, headers } = await http("GET", (await simulator({ token: "t0ken" })).url);
  expect([status, headers["content-security-policy"]]).toEqual([
    200,
    expect.stringMatching(/^default-src 'none'; script-src 'self';(?!.*unsafe)/),
  ]);
});
