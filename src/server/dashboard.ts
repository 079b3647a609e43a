import { readFile } from "node:fs/promises";
import type { FastifyInstance } from "fastify";
import { packagePath } from "../shared/package-info.ts";

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const FILES = {
  "index.html": "text/html",
  "app.js": "text/javascript",
  "app.css": "text/css",
  "app.svg": "image/svg+xml",
};

/** The page itself holds no data, so it needs no token: it asks for one. */
export function mountDashboard(app: FastifyInstance): void {
  for (const [name, type] of Object.entries(FILES)) {
    app.get(name === "index.html" ? "/" : `/${name}`, (_, reply) => {
      reply.header("Content-Security-Policy", POLICY).type(`${type}; charset=utf-8`);
      return readFile(packagePath(`dist/dashboard/${name}`));
    });
  }
}
