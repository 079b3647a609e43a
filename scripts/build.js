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
    noExternal: [
      "zod",
      "yaml",
      "chalk",
      "commander",
      "p-map",
      "pure-rand",
      "http-parser-js",
      "shlex",
      /^(?:htmlparser2|entities|dom(?:handler|utils|elementtype|-serializer))/,
      "string-width",
      "get-east-asian-width",
      "strip-ansi",
      "ansi-regex",
      /^yocto/,
      "parse-duration",
      "fastest-levenshtein",
      "@exodus/bytes",
      /^@remix-run\//,
    ],
  },
  build: {
    ssr: "src/cli/main.ts",
    target: "node20",
    emptyOutDir: false,
    license: { fileName: "hookladder-licenses.md" },
    rolldownOptions: { output: { entryFileNames: "hookladder.js", chunkFileNames: "hookladder-[name].js" } },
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
