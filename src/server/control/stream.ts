import type { FastifyInstance } from "fastify";
import type { Engine } from "../../engine/engine.ts";
import { LIMITS } from "../../shared/limits.ts";
import { isoTime } from "../../shared/time.ts";
import { clearInterval, clearTimeout, setInterval, setTimeout } from "../../shared/timers.ts";

/** However many commits there are, a reader hears of them five times a second. */
const CHANGE_INTERVAL_MS = 200;

const BEAT_INTERVAL_MS = 1000;

/**
 * Sends `change` after commits, and `reset`. `?attempts=true` adds an `attempt` for each logged request. `?beat=true`
 * adds a `beat` every second, so a reader can tell a quiet server from a stopped one.
 */
export function mountStream(app: FastifyInstance, engine: Engine): void {
  app.get<{ Querystring: { attempts?: string; beat?: string } }>(
    "/stream",
    { exposeHeadRoute: false },
    (request, reply) => {
      const { raw } = reply.hijack();
      let timer: NodeJS.Timeout | undefined;
      let missed = 0;

      const write = (event: string, data: unknown) => raw.write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
      const isBehind = () => raw.writableLength > LIMITS.streamBufferBytes;
      const tell = (event: string) => isBehind() || write(event, { now: isoTime(engine.now()) });
      const onReset = () => tell("reset");
      const beat = request.query.beat === "true" ? setInterval(tell, BEAT_INTERVAL_MS, "beat") : undefined;
      const onChange = () => {
        timer ??= setTimeout(() => {
          timer = undefined;
          tell("change");
        }, CHANGE_INTERVAL_MS);
      };
      const stopAttempts =
        request.query.attempts === "true"
          ? engine.onAttempt((notice) => (isBehind() ? missed++ : write("attempt", notice)))
          : undefined;

      engine.notices.on("change", onChange).on("reset", onReset);
      raw.on("drain", () => {
        if (missed > 0) write("lagged", { missed });
        missed = 0;
        onChange();
      });
      raw.on("close", () => {
        clearTimeout(timer);
        clearInterval(beat);
        stopAttempts?.();
        engine.notices.off("change", onChange).off("reset", onReset);
      });
      raw.writeHead(200, { "Content-Type": "text/event-stream", "Cache-Control": "no-store" });
      tell("open");
    },
  );
}
