// Five handlers in a process of their own. A message from the parent asks to hear when a count has arrived.
import { once } from "node:events";
import { createServer } from "node:http";

let remaining = Infinity;

function listening(handler) {
  const server = createServer({ keepAliveTimeout: 60_000 }, handler).listen({
    port: 0,
    host: "127.0.0.1",
    backlog: 4096,
  });
  return once(server, "listening").then(() => `http://127.0.0.1:${server.address().port}/hook`);
}

const acknowledge = (request, response) =>
  request.resume().on("end", () => {
    response.end();
    if (--remaining === 0) process.send("arrived");
  });

process.on("message", (count) => {
  remaining = count;
  process.send("counting");
});
process.on("disconnect", () => process.exit());
process.send({
  urls: await Promise.all(Array.from({ length: 5 }, () => listening(acknowledge))),
  hangingUrl: await listening(() => {}),
});
