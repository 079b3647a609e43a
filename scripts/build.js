import { execSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { build } from "vite";

rmSync("dist", { recursive: true, force: true });
execSync("tsc", { stdio: "inherit" });

// The command line is bundled, since loading hundreds of small modules is most of a short run.
await build({
  configFile: false,
  logLevel: "warn",
  ssr: {
    noExternal: true,
    // Fastify starts quickly enough as it is, and the rest aren't needed to start.
    external: ["execa", "fastify", "mysql2", "pg", "pino", "signal-exit"],
  },
  build: {
    ssr: "src/cli/main.ts",
    target: "node20",
    emptyOutDir: false,
    license: { fileName: "hookladder-licenses.md" },
    rolldownOptions: {
      output: {
        entryFileNames: "hookladder.js",
        chunkFileNames: "hookladder-[name].js",
        comments: false,
        // Each file costs a millisecond or so to load, however small it is.
        codeSplitting: {
          groups: [
            {
              name: "basics",
              test: /src.shared.(?:input.)?(?:json|limits|amount|paths|scalars|target|status-codes|payment|text|time|package-info|errors|mask)\.ts/,
            },
            { name: "signing", test: /src.gateways.(?:signing|ids|event)\b/ },
          ],
        },
      },
    },
  },
});
chmodSync("dist/hookladder.js", 0o755);
rmSync("dist/cli", { recursive: true });

await build({
  configFile: false,
  root: "src/dashboard",
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../../dist/dashboard",
    emptyOutDir: true,
    license: { fileName: "licenses.md" },
    // Fixed names, since the server serves exactly these files.
    rolldownOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]", codeSplitting: false } },
    assetsInlineLimit: 0,
    modulePreload: false,
  },
});
