import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { tempFolder } from "./servers.js";

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const MAIN = inProject("dist/hookladder.js");

const cleanEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("HOOKLADDER_")));

export function start(args, { cwd = tempFolder(), env, program = process.execPath } = {}) {
  const child = spawn(program, args, { cwd, env: { ...cleanEnv, FORCE_COLOR: "0", ...env } });
  const self = { child, stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      self[name] += text;
      child.emit("output");
    });
  }
  self.ended = once(child, "close").then(([code]) => ({ code, stdout: self.stdout, stderr: self.stderr }));
  self.printed = async (pattern) => {
    while (!pattern.test(self.stdout + self.stderr)) {
      const hasEnded = await Promise.race([once(child, "output").then(() => false), self.ended]);
      if (hasEnded) throw new Error(`It ended without printing ${pattern}:\n${self.stdout}${self.stderr}`);
    }
    return pattern.exec(self.stdout + self.stderr);
  };
  self.stop = (signal) => {
    child.kill(signal);
    return self.ended;
  };
  onTestFinished(() => self.stop("SIGKILL"));
  return self;
}

/** Starts a program and waits for the loopback URL that it prints. */
export async function startListening(args, options) {
  const started = start(args, options);
  const [url] = await started.printed(/http:\/\/127\.0\.0\.1:\d+(?=\D)/);
  return Object.assign(started, { url });
}

export const cli = (args, options) => start([MAIN, ...args], options).ended;

export async function serve(args = [], options) {
  const server = await startListening([MAIN, "serve", "--port", "0", ...args], options);
  return Object.assign(server, { cli: (...words) => cli(words, { env: { HOOKLADDER_URL: server.url } }) });
}
