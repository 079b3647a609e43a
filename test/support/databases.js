// Real database servers from Debian's packages, on loopback. Each has the user shop, and ends with its test file.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseDatabaseAddress } from "../../dist/harness/database/address.js";
import { AppDatabase } from "../../dist/harness/database/database.js";
import { freePort } from "../../dist/harness/network/reachable.js";

/** Too short to be masked as a known secret, and needs escaping. */
const PASSWORD = "p@ss/w1";

/** Neither server runs as root. */
const NOBODY = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : {};

async function startServer(scheme, isReady, prepare) {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "hookladder-database-")), await freePort()];
  if (NOBODY.uid) chownSync(folder, NOBODY.uid, NOBODY.gid);
  const options = { ...NOBODY, cwd: folder, env: { PATH: `${process.env.PATH}:/usr/sbin`, LC_ALL: "C" } };
  const [program, ...words] = prepare(folder, port, (file, ...given) =>
    execFileSync(file, given, { ...options, stdio: "pipe" }),
  );
  const server = spawn(program, words, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  const ended = once(server, "exit");
  let log = "";
  await new Promise((resolve, reject) => {
    server.stderr.on("data", (chunk) => {
      log += chunk;
      if (isReady.test(log)) resolve();
    });
    void ended.then(() => reject(new Error(log)));
  });
  return {
    url: (database) => `${scheme}://shop:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}/${database}`,
    async stop() {
      server.kill(scheme === "postgres" ? "SIGQUIT" : "SIGKILL");
      await ended;
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

const startPostgres = () =>
  startServer("postgres", /ready to accept connections/, (folder, port, run) => {
    const bin = `/usr/lib/postgresql/${readdirSync("/usr/lib/postgresql").at(-1)}/bin`;
    writeFileSync(join(folder, "password"), PASSWORD, { mode: 0o644 });
    run(`${bin}/initdb`, "-D", "data", "-U", "shop", "--pwfile=password", "--auth=scram-sha-256", "--no-sync");
    return [`${bin}/postgres`, "-D", "data", "-p", String(port), "-h", "127.0.0.1", "-k", folder, "-F"];
  });

const startMariadb = () =>
  startServer("mysql", /ready for connections/, (folder, port, run) => {
    const common = ["--no-defaults", `--datadir=${folder}/data`];
    const user = `CREATE USER shop@'127.0.0.1' IDENTIFIED BY '${PASSWORD}';\nGRANT ALL ON *.* TO shop@'127.0.0.1';\n`;
    writeFileSync(join(folder, "user.sql"), user, { mode: 0o644 });
    run("mariadb-install-db", ...common, "--skip-test-db");
    const own = [`--socket=${folder}/socket`, `--init-file=${folder}/user.sql`, `--port=${port}`];
    return ["mariadbd", ...common, ...own, "--bind-address=127.0.0.1", "--skip-name-resolve"];
  });

/** Makes empty databases, and starts each kind of server when it is first asked for. */
export function databaseServers() {
  const [servers, starters] = [new Map(), { postgres: startPostgres, mysql: startMariadb }];
  let count = 0;
  return {
    async newDatabase(kind) {
      if (kind === "sqlite") return "${HOOKLADDER_TMP}/shop.db";
      if (!servers.has(kind)) servers.set(kind, starters[kind]());
      const [server, name] = [await servers.get(kind), `shop${++count}`];
      const admin = new AppDatabase(parseDatabaseAddress(server.url(kind), "."), 30_000);
      await admin.query(`CREATE DATABASE ${name}`, {}).finally(() => admin.close());
      return server.url(name);
    },
    stop: () => Promise.all([...servers.values()].map(async (server) => (await server).stop())),
  };
}
