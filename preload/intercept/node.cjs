// Loaded into each Node process and worker of a run. It works on sockets, so a bundled SDK follows too.
const { appendFileSync, readFileSync } = require("node:fs");
const net = require("node:net");
const { join } = require("node:path");
const tls = require("node:tls");

const [proxyPort, tlsPort, offline, gateway, allowed] = readFileSync(join(__dirname, "settings"), "utf8").split("\n");
const LOOPBACK = /^(?:(?:.*\.)?localhost|(?:::ffff:)?127(?:\.\d+){3}|0\.0\.0\.0|::1?)$/;

const nameOf = (host) =>
  String(host || "localhost")
    .toLowerCase()
    .replace(/^\[|[\].]$/g, "");
const isGateway = (host) => gateway.split(" ").includes(nameOf(host));

const noted = new Set();
function note(line) {
  if (noted.has(line)) return;
  noted.add(line);
  try {
    appendFileSync(join(__dirname, "hosts"), `${line}\n`);
  } catch {
    // The run is over.
  }
}

function rerouted(options) {
  const host = nameOf(options.host);
  if (options.path || LOOPBACK.test(host)) return options;
  if (isGateway(host) && Number(options.port) === 443) return { ...options, host: "127.0.0.1", port: Number(tlsPort) };
  if (isGateway(host) && Number(options.port) === 80) return { ...options, host: "127.0.0.1", port: Number(proxyPort) };
  const isRefused = isGateway(host) || (offline === "offline" && !allowed.split(" ").includes(host));
  note(`${isRefused ? "refused" : "called"} ${host}`);
  if (!isRefused) return options;
  const error = Object.assign(new Error(`Hookladder refused a call to ${host}`), { code: "ECONNREFUSED" });
  // A look-up that fails takes the usual way of errors, and an address would skip it.
  return { ...options, host: "refused.invalid", lookup: (_, __, done) => process.nextTick(done, error) };
}

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (first, ...rest) {
  // net.connect hands its arguments on as one marked array.
  if (Array.isArray(first)) first[0] = rerouted(first[0]);
  else if (typeof first === "object") return connect.call(this, rerouted(first), ...rest);
  else if (typeof rest[0] === "string")
    return connect.call(this, rerouted({ port: first, host: rest[0] }), ...rest.slice(1));
  return connect.call(this, first, ...rest);
};

const connectSecurely = tls.connect;
tls.connect = function (...given) {
  const [port, host] = ["number", "string"].map((kind) => given.find((each) => typeof each === kind));
  const options = Object.assign({ port, host }, ...given.filter((each) => typeof each === "object"));
  const name = options.servername || options.host;
  if (!isGateway(name)) return connectSecurely.apply(this, given);
  // A tunnel through some other proxy would end at the real gateway.
  const { socket } = options;
  const isOurs = socket && (socket.connecting || [proxyPort, tlsPort].includes(String(socket.remotePort)));
  const secure = connectSecurely(
    {
      ...options,
      ...(!isOurs && { socket: undefined, host: name, port: 443 }),
      ca: readFileSync(join(__dirname, "ca.pem")),
      secureContext: undefined,
    },
    given.find((each) => typeof each === "function"),
  );
  return isOurs ? secure : secure.once("close", () => socket?.destroy());
};

/** A child or a worker that is given variables of its own would lose this file. */
function withPreload(options) {
  const { NODE_OPTIONS = "" } = options.env;
  const flag = `--require ${JSON.stringify(__filename)}`;
  if (NODE_OPTIONS.includes(flag)) return options;
  return { ...options, env: { ...options.env, NODE_OPTIONS: `${flag} ${NODE_OPTIONS}` } };
}
const keepingPreload = (given) =>
  given.map((each) => (typeof each?.env === "object" && each.env ? withPreload(each) : each));

const children = require("node:child_process");
for (const name of ["spawnSync", "execSync", "execFileSync"])
  children[name] = new Proxy(children[name], { apply: (run, self, given) => run.apply(self, keepingPreload(given)) });

// Every other way to start a child ends here.
const { spawn } = children.ChildProcess.prototype;
children.ChildProcess.prototype.spawn = function (options) {
  const given = options.envPairs?.find((pair) => pair.startsWith("NODE_OPTIONS="));
  const { env } = withPreload({ env: { NODE_OPTIONS: given?.slice("NODE_OPTIONS=".length) } });
  const others = options.envPairs?.filter((pair) => pair !== given);
  return spawn.call(this, { ...options, envPairs: others && [...others, `NODE_OPTIONS=${env.NODE_OPTIONS}`] });
};

const threads = require("node:worker_threads");
threads.Worker = new Proxy(threads.Worker, {
  construct: (Worker, given, target) => Reflect.construct(Worker, keepingPreload(given), target),
});

require("node:module").syncBuiltinESMExports();
