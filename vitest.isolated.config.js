import { defineConfig } from "vitest/config";
import { isolated } from "./vitest.config.js";

export default defineConfig({ test: { ...isolated, include: ["test/isolated/*.test.js"] } });
