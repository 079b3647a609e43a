// A run with `--server` has a simulator of its own, so that this one's endpoints and clock stay as they are.
// Its application calls this address, though, so the payment API is passed on to it for as long as the run lasts.

import { request as httpRequest } from "node:http";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import * as z from "zod";
import { badInput, conflict } from "../shared/errors.ts";
import { validate } from "../shared/input/validate.ts";
import { reachOf } from "../transport/addresses.ts";

export interface Sharing {
  /** The origin of the run's simulator. */
  to: string | undefined;
}

function passOn(origin: string, { raw, method, headers, url }: FastifyRequest, reply: FastifyReply): void {
  const { host, hostname, port } = new URL(origin);
  const { raw: answer } = reply.hijack();
  const passed = httpRequest(
    { hostname, port, path: url, method, headers: { ...headers, host }, agent: false },
    (response) => {
      response.on("error", () => answer.destroy()).pipe(answer.writeHead(response.statusCode ?? 502, response.headers));
    },
  );
  raw.pipe(passed.on("error", () => answer.destroy()));
}

/** Has a scope's routes passed on while the server is shared. */
export function share(scope: FastifyInstance, sharing: Sharing): FastifyInstance {
  return scope.addHook("onRequest", (request, reply, done) => {
    if (sharing.to === undefined) return done();
    passOn(sharing.to, request, reply);
  });
}

/** It is shared while this request stays open, so that also ends when the run is killed. */
export function mountSharing(app: FastifyInstance, sharing: Sharing): void {
  const asked = z.strictObject({ port: z.int().min(1).max(65_535) });
  app.post("/loan", (request, reply) => {
    const { port } = validate(asked, request.body);
    if (reachOf(request.ip) !== "loopback")
      throw badInput("--server has to be a simulator on the same machine, outside any container.", "loan_refused");
    if (sharing.to !== undefined)
      throw conflict("loan_refused", "Another run is using this simulator. Wait for it to end.");
    sharing.to = `http://127.0.0.1:${port}`;
    const { raw } = reply.hijack();
    raw.on("close", () => {
      sharing.to = undefined;
    });
    raw.writeHead(200, { "Content-Type": "text/event-stream" }).write("event: open\ndata: {}\n\n");
  });
}
