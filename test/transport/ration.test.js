import { expect, test } from "vitest";
import { Ration } from "../../src/transport/ration.ts";

test("after a shortage, more and more requests go at once again", async () => {
  const ration = new Ration(60_000);
  let underWay = 0;
  const start = () => underWay++;
  ration.take(() => {});
  await new Promise((resumed) => ration.putBack(() => resumed(start()), { code: "out_of_resources", message: "" }));
  for (let count = 0; count < 100; count++) ration.take(start);
  expect(underWay).toBe(1);
  for (let answered = 0; answered < 50; answered++) {
    underWay--;
    ration.giveBack();
  }
  expect(underWay).toBeGreaterThanOrEqual(8);
});
