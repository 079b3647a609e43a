import { expect, test } from "vitest";
import { SocketLimiter } from "../../src/transport/socket-limiter.ts";

test("after a shortage, more and more requests go at once again", async () => {
  const limiter = new SocketLimiter(60_000);
  let underWay = 0;
  const start = () => underWay++;
  limiter.take(() => {});
  await new Promise((resumed) => limiter.putBack(() => resumed(start()), { code: "out_of_resources", message: "" }));
  for (let count = 0; count < 100; count++) limiter.take(start);
  expect(underWay).toBe(1);
  for (let answered = 0; answered < 50; answered++) {
    underWay--;
    limiter.giveBack();
  }
  expect(underWay).toBeGreaterThanOrEqual(8);
});
