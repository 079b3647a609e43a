import { defineConfig } from "vitest/config";

export const shared = {
  testTimeout: 180_000,
  hookTimeout: 60_000,
  maxWorkers: 2,
  maxConcurrency: 2,
  globalSetup: "test/support/build.js",
};

export const isolated = { ...shared, globalSetup: ["test/support/require-isolation.js", shared.globalSetup] };

export default defineConfig({
  test: { ...shared, include: ["test/**/*.test.js", "examples/**/*.test.js"], exclude: ["test/{browser,isolated}/**"] },
});
