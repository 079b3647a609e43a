import { execFileSync, fork } from "node:child_process";
import { readFileSync } from "node:fs";
import { get } from "node:https";
import { connect } from "node:net";
import { Worker } from "node:worker_threads";

const [way, url, file] = process.argv.slice(2);
const headers = { authorization: "Bearer sk_test_client" };
const self = new URL(import.meta.url).pathname;

await {
  fetch: async () => console.log(await (await fetch(url, { headers })).text()),
  https: () => get(url, { headers, ca: readFileSync(file) }, (answer) => answer.pipe(process.stdout)),
  socket: () => connect(new URL(url).port, new URL(url).hostname).end("GET / HTTP/1.0\r\n\r\n").pipe(process.stdout),
  worker: () => new Worker(self, { argv: ["https", url, file], env: {} }),
  child: () => fork(self, ["https", url, file], { env: {} }).on("exit", process.exit),
  sync: () => console.log(String(execFileSync(process.execPath, [self, "https", url, file], { env: {} }))),
}[way]();
