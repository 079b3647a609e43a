// A handler that verifies signatures by the real clock, prints its verdict and always answers 500.
import { createHmac } from "node:crypto";
import { createServer } from "node:http";

const server = createServer(async (request, response) => {
  const body = Buffer.concat(await request.toArray());
  const [, t, v1] = /^t=(\d+),v1=(\w+)$/.exec(request.headers["kasera-signature-v1"]);
  const isFresh = Math.abs(Date.now() / 1000 - t) <= 300;
  const isSigned = v1 === createHmac("sha256", process.env.SECRET).update(`${t}.${body}`).digest("hex");
  process.stdout.write(isFresh && isSigned ? "verified\n" : "rejected\n", () => response.writeHead(500).end());
}).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
