import { defineConfig } from "vitest/config";

export const shared = {
  testTimeout: 180_000,
  hookTimeout: 60_000,
  maxWorkers: 2,
  maxConcurrency: 2,
  globalSetup: "test/support/build.js",
};

export default defineConfig({
  test: { ...shared, include: ["test/**/*.test.js", "examples/**/*.test.js"], exclude: ["test/browser/**"] },
});
