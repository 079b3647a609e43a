import Fastify from "fastify";

const app = Fastify().get("/control/health", async () => ({ status: "ok" }));
console.log(await app.listen({ host: "127.0.0.1", port: 0 }));
