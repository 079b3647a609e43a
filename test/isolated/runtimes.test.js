import { X509Certificate } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer as createPlainServer } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { generate } from "selfsigned";
import { build } from "vite";
import { expect, test } from "vitest";
import { cli, inProject, MAIN, start } from "../support/processes.js";
import { handler, http, listening, simulator, tempFile, tempFolder } from "../support/servers.js";

const OTHER_ADDRESS = "203.0.113.7";
const CALL = "https://api.stripe.com/v1/charges/ch_1";
const SIMULATED = "No such charge";
const own = await generate([{ name: "commonName", value: "mail.example" }], {
  algorithm: "sha256",
  extensions: [
    { name: "basicConstraints", cA: true, critical: true },
    { name: "keyUsage", keyCertSign: true, digitalSignature: true, critical: true },
    { name: "subjectAltName", altNames: [{ type: 2, value: "mail.example" }] },
  ],
});

const at = (name) => inProject(`test/apps/clients/${name}`);
const node = (way) => ["node", at("client.mjs"), way];
const php = (way) => ["php", at("client.php"), way];
const python = (way) => ["python3", at("client.py"), way];
const CURL = ["sh", "-c", 'curl -sS -H "Authorization: Bearer sk_test_client" "$0"'];

const CLIENTS = Object.entries({
  "Node's fetch": node("fetch"),
  "Node's https": node("https"),
  "a worker with variables of its own": node("worker"),
  "a child with variables of its own": node("child"),
  "a child that is waited for": node("sync"),
  "Node under a script that sets NODE_OPTIONS": ["sh", "-c", 'NODE_OPTIONS=--no-warnings "$0" "$@"', ...node("https")],
  "PHP's curl": php("curl"),
  "PHP's curl, set one option at a time": php("one-by-one"),
  "PHP's streams": php("stream"),
  "Python, through the proxy": python("urllib"),
  "Python, ignoring the proxy": python("direct"),
  "Ruby, through the proxy": ["ruby", at("client.rb"), "proxy"],
  "Ruby, ignoring the proxy": ["ruby", at("client.rb"), "direct"],
  Go: ["go", "run", at("client.go")],
  Java: ["java", at("Client.java")],
  curl: CURL,
});

/** A simulator, another host that the user trusts, and a way to run a client under `exec`. */
async function setUp(env) {
  const [sim, file] = [await simulator({ gateway: "stripe" }), tempFile("own.pem", own.cert)];
  const answer = (_, response) => void response.end("the other host");
  const create = (listener) => createServer({ cert: own.cert, key: own.private }, listener);
  const other = await handler(answer, { host: OTHER_ADDRESS, create });
  const plain = await handler(answer, { host: "0.0.0.0" });
  const trusting = { SSL_CERT_FILE: file, CURL_CA_BUNDLE: file, NODE_EXTRA_CA_CERTS: file };
  const options = { env: { HOOKLADDER_URL: sim.url, ...trusting, ...env } };
  const exec = (words, url = CALL, ...flags) => cli(["exec", ...flags, "--", ...words, url, file], options);
  return { exec, options, file, other, plain, otherUrl: `https://mail.example:${other.port}/` };
}

test.each(CLIENTS)("%s reaches the simulator, and any other host unless offline", async (_, words) => {
  const { exec, other, otherUrl } = await setUp();
  expect(await exec(words, CALL, "--offline")).toMatchObject({ code: 0, stdout: expect.stringContaining(SIMULATED) });

  const refused = await exec(words, otherUrl, "--offline");
  expect([other.requests, refused.stderr]).toEqual([
    [],
    expect.stringContaining("Calls that were refused: mail.example."),
  ]);

  expect(await exec(words, otherUrl)).toMatchObject({
    stdout: expect.stringContaining("the other host"),
    stderr: expect.stringContaining("Other hosts that were called: mail.example."),
  });
});

test.each([[node("socket")], [php("socket")], [php("fsockopen")], [python("socket")]])(
  "offline, a raw socket gets only to loopback: %j",
  async (words) => {
    const { exec, plain } = await setUp();
    for (const host of ["mail.example", OTHER_ADDRESS])
      expect((await exec(words, `http://${host}:${plain.port}/`, "--offline")).stderr).toContain(`refused: ${host}.`);
    expect(plain.requests).toEqual([]);
    expect(await exec(words, plain.url, "--offline")).toMatchObject({
      stdout: expect.stringContaining("the other host"),
      stderr: "",
    });
  },
);

test.each([
  ["with OPcache", ""],
  ["where OPcache can't preload", "opcache.memory_consumption=8\nopcache.file_cache_only=1\nopcache.file_cache=/tmp"],
])("PHP's router script and its -r follow too, %s", async (_, ini) => {
  const { exec, options, file } = await setUp({ PHP_INI_SCAN_DIR: `:${dirname(tempFile("own.ini", ini))}` });
  const server = start([MAIN, "exec", "--", "php", "-S", "127.0.0.1:0", at("client.php")], options);
  const [url] = await server.printed(/http:\/\/127\.0\.0\.1:\d+(?=\D)/);
  const words = new URLSearchParams(["curl", CALL, file].map((word) => ["words[]", word]));
  expect((await http("GET", `${url}/?${words}`)).text).toContain(SIMULATED);
  expect((await server.stop("SIGTERM")).code).toBe(143);
  expect((await exec(["php", "-r", `require '${at("client.php")}';`, "curl"])).stdout).toContain(SIMULATED);
});

test("offline, PHP's curl can't opt out of the proxy, and gets its error", async () => {
  const { exec, other, otherUrl } = await setUp({ DIRECT: "1" });
  expect([(await exec(php("one-by-one"), otherUrl, "--offline")).stdout, other.requests]).toEqual([
    expect.stringMatching(/^error [1-9]/),
    [],
  ]);
});

test("an SDK that has been bundled follows", async () => {
  const { exec } = await setUp();
  const source = `import Stripe from ${JSON.stringify(inProject("node_modules/stripe/esm/stripe.esm.node.js"))};
    new Stripe("sk_test_client").charges.retrieve("ch_1").catch((error) => console.log(error.message));`;
  const [ssr, outDir] = [tempFile("shop.js", source), tempFolder()];
  const rolldownOptions = { output: { entryFileNames: "shop.mjs" } };
  await build({
    configFile: false,
    logLevel: "error",
    ssr: { noExternal: true },
    build: { ssr, outDir, rolldownOptions },
  });
  expect((await exec(["node", join(outDir, "shop.mjs")])).stdout).toContain(SIMULATED);
});

test("the user's own preloads and ini files keep working", async () => {
  const folder = tempFolder();
  const write = (name, text) => writeFileSync(join(folder, name), text) ?? join(folder, name);
  write("sitecustomize.py", 'print("mine")');
  write(
    "mine.ini",
    `auto_prepend_file=${write("mine.php", "<?php echo 'mine', function_exists('passthru');")}\ndisable_functions=passthru`,
  );
  const { exec } = await setUp({
    NODE_OPTIONS: `--require ${write("mine.cjs", 'if (process.argv[2] === "https") console.log("mine")')}`,
    PYTHONPATH: folder,
    PHP_INI_SCAN_DIR: `:${folder}`,
    RUBYOPT: `-r${write("mine.rb", 'puts "mine"')}`,
  });
  for (const words of [node("https"), python("direct"), php("curl"), ["ruby", at("client.rb"), "direct"]])
    expect(await exec(words)).toMatchObject({
      stdout: expect.stringMatching(/^mine[^1].*No such charge/s),
      stderr: "",
    });
});

test("the user's own proxy still carries other hosts, and never the gateway's", async () => {
  const tunnels = [];
  const proxy = createPlainServer().on("connect", ({ url, headers }, client) => {
    tunnels.push([url, headers["proxy-authorization"]]);
    const server = connect(url.split(":")[1], OTHER_ADDRESS, () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    client.pipe(server.on("error", () => {})).pipe(client);
  });
  const HTTPS_PROXY = `http://me:p%40ss@127.0.0.1:${(await listening(proxy)).port}`;
  const { exec, other, otherUrl } = await setUp({ HTTPS_PROXY, NO_PROXY: ".stripe.com" });
  expect((await exec(CURL)).stdout).toContain(SIMULATED);
  expect((await exec(CURL, otherUrl)).stdout).toBe("the other host");
  expect(tunnels).toEqual([[`mail.example:${other.port}`, `Basic ${btoa("me:p@ss")}`]]);

  const exempt = await setUp({ HTTPS_PROXY, NO_PROXY: "localhost, .example" });
  expect([(await exempt.exec(CURL, exempt.otherUrl)).stdout, tunnels.length]).toEqual(["the other host", 1]);
});

test("a program that doesn't trust the authority gets a line that says what to set", async () => {
  const { exec } = await setUp();
  const { code, stderr } = await exec(["sh", "-c", 'curl -sS "$0" --cacert "$1"']);
  expect([code, stderr]).toEqual([60, expect.stringMatching(/refused the certificate.*HOOKLADDER_CA_FILE/)]);
});

test("the authority is limited by name, no key is written, and its files go with the run", async () => {
  const temporary = join(tempFolder(), "a folder");
  mkdirSync(temporary);
  const { exec, options } = await setUp({ TMPDIR: temporary });
  const waiting = start([MAIN, "exec", "--", "sh", "-c", 'echo "$HOOKLADDER_CA_FILE"; read _'], options);
  const [, file] = await waiting.printed(/^(.*\.pem)\n/);
  const files = readdirSync(dirname(file), { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  expect(
    files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1").includes("PRIVATE KEY")),
  ).toEqual([]);
  expect(new X509Certificate(readFileSync(file)).ca).toBe(true);
  const { stdout } = await start(["x509", "-in", file, "-noout", "-ext", "nameConstraints"], { program: "openssl" })
    .ended;
  expect(stdout).toMatch(/critical\s+Permitted:\s+DNS:api.stripe.com\s+Excluded:\s+IP:0.0.0.0\/0.0.0.0\s+IP:0:/);
  waiting.child.stdin.end();
  await waiting.ended;
  expect(existsSync(dirname(file))).toBe(false);

  for (const words of [node("https"), php("curl"), python("direct"), ["java", at("Client.java")]])
    expect((await exec(words)).stdout).toContain(SIMULATED);
});

test("exec gives the command's exit code, and names one that isn't there", async () => {
  const { exec } = await setUp();
  expect((await exec(["sh", "-c", "exit 7"])).code).toBe(7);
  expect(await exec(["no-such-command"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("no such command"),
  });
});
