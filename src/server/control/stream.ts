import type { FastifyInstance } from "fastify";
import type { Engine } from "../../engine/engine.ts";
import { LIMITS } from "../../shared/limits.ts";
import { clearTimeout, setTimeout } from "../../shared/timers.ts";

/** However many commits there are, a reader hears of them five times a second. */
const CHANGE_INTERVAL_MS = 200;

/** Sends `change` after commits and, with `?attempts=true`, an `attempt` for each logged request. */
export function mountStream(app: FastifyInstance, engine: Engine): void {
  app.get<{ Querystring: { attempts?: string } }>("/stream", { exposeHeadRoute: false }, (request, reply) => {
    const { raw } = reply.hijack();
    let timer: NodeJS.Timeout | undefined;
    let missed = 0;

    const write = (event: string, data: unknown) => raw.write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
    const isBehind = () => raw.writableLength > LIMITS.streamBufferBytes;
    const onChange = () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        if (!isBehind()) write("change", {});
      }, CHANGE_INTERVAL_MS);
    };
    const stopAttempts =
      request.query.attempts === "true"
        ? engine.onAttempt((notice) => (isBehind() ? missed++ : write("attempt", notice)))
        : undefined;

    engine.notices.on("change", onChange);
    raw.on("drain", () => {
      if (missed > 0) write("lagged", { missed });
      missed = 0;
      onChange();
    });
    raw.on("close", () => {
      clearTimeout(timer);
      stopAttempts?.();
      engine.notices.off("change", onChange);
    });
    raw.writeHead(200, { "Content-Type": "text/event-stream", "Cache-Control": "no-store" });
    write("open", {});
  });
}
