import { execSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { build as buildPage } from "vite";

rmSync("dist", { recursive: true, force: true });
execSync("tsc", { stdio: "inherit" });
chmodSync("dist/cli/main.js", 0o755);

await buildPage({
  root: "src/dashboard",
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../../dist/dashboard",
    // Fixed names, since the server serves exactly these files.
    rolldownOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]", codeSplitting: false } },
    assetsInlineLimit: 0,
    emptyOutDir: true,
    modulePreload: false,
  },
});
