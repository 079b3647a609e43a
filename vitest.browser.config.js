import { defineConfig } from "vitest/config";
import { isolated } from "./vitest.config.js";

export default defineConfig({
  test: { ...isolated, maxWorkers: 1, include: ["test/browser/*.test.js"], expect: { poll: { timeout: 30_000 } } },
});
