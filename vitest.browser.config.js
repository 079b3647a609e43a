import { defineConfig } from "vitest/config";
import { shared } from "./vitest.config.js";

export default defineConfig({
  test: { ...shared, maxWorkers: 1, include: ["test/browser/*.test.js"], expect: { poll: { timeout: 30_000 } } },
});
