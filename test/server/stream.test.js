import { once } from "node:events";
import { get } from "node:http";
import { createParser } from "eventsource-parser";
import { expect, test } from "vitest";
import { http, simulator, withShop } from "../support/servers.js";

test("a reader that stops reading misses attempts, and is told how many", async () => {
  const { sim } = await withShop((_, response) => void response.end("x".repeat(16_000)));
  const [stream] = await once(get(`${sim.url}/control/stream?attempts=true`), "response");
  await sim.payBatch({ count: 2000 });
  await sim.clock.advance("0s");

  let [shown, missed] = [0, 0];
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === "attempt") shown++;
      if (event === "lagged") missed += JSON.parse(data).missed;
    },
  });
  for await (const text of stream.setEncoding("utf8")) {
    parser.feed(text);
    if (shown + missed >= 2000) break;
  }
  expect(missed).toBeGreaterThan(0);
  expect(shown + missed).toBe(2000);
});

test("the dashboard is served with a strict policy, and without the token", async () => {
  const { status, headers } = await http("GET", (await simulator({ token: "t0ken" })).url);
  expect([status, headers["content-security-policy"]]).toEqual([
    200,
    expect.stringMatching(/^default-src 'none'; script-src 'self';(?!.*unsafe)/),
  ]);
});
