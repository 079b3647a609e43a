import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { sign, verify } from "../../src/index.ts";
import { harEntry, SAVED_AS } from "../support/captures.js";
import { cli, MAIN, start } from "../support/processes.js";
import { plainApp, project } from "../support/projects.js";
import { closedPortUrl, handler, tempFile } from "../support/servers.js";

const SECRET = "whsec_captured";
const BODY = '{ "id": "evt_1",\r\n "type": "payment.paid", "data": {"external_id": "o\\u0031", "n": 1.50} }';
const old = (more) => sign({ secret: SECRET, body: BODY, at: "2020-01-01T00:00:00Z", ...more });
const saved = (request) => tempFile("capture.txt", SAVED_AS.raw(request));

test("verify shows the signed string with its invisible characters, from standard input", async () => {
  const verifying = start([MAIN, "verify"], { env: { HOOKLADDER_SECRET: SECRET } });
  verifying.child.stdin.end(SAVED_AS.raw({ ...(await old()), body: `${BODY}\n` }));
  const { code, stdout } = await verifying.ended;
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/body_whitespace.*Signed {2}1577836800\.\{ "id": "evt_1",␍␊ .*\}␊\n/s),
  ]);
});

test("age is judged only at a time that is given", async () => {
  const file = saved(await old());
  const causeAt = async (...at) =>
    JSON.parse((await cli(["verify", file, "--secret", "x", "--secret", SECRET, "--json", ...at])).stdout).cause;
  expect([await causeAt(), await causeAt("--at", "now"), await causeAt("--at", "2020-01-01 07:04:00+07:00")]).toEqual([
    null,
    "stale",
    null,
  ]);
});

test("a truncated body is named, and isn't replayed", async () => {
  const file = tempFile("cut.txt", SAVED_AS.raw(await old()).slice(0, -9));
  const cause = `truncated: Content-Length says ${BODY.length} bytes, and the body has ${BODY.length - 9}`;
  expect(await cli(["verify", file, "--secret", SECRET])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(cause),
  });
  expect(await cli(["replay", file, "--to", await closedPortUrl()])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
});

test("a HAR's requests are listed, and one can be picked", async () => {
  const file = tempFile(
    "a.har",
    JSON.stringify({ log: { entries: [harEntry(await old({ secret: "other" })), harEntry(await old())] } }),
  );
  expect(await cli(["verify", file, "--secret", SECRET])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--request N:\n {2}1 .*POST.*\n {2}2 /),
  });
  expect((await cli(["verify", file, "--secret", SECRET, "--request", "2"])).code).toBe(0);
});

test.each([
  ["Dear support,", "Expected a raw HTTP request"],
  ["x".repeat(17 * 1024 * 1024), "over the limit of 16 MiB"],
  ["POST / HTTP/1.1\n\n{}", "--gateway"],
])("a file that can't be used is exit 2 (%#)", async (text, cause) => {
  expect(await cli(["verify", tempFile("a", text), "--secret", "s"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
});

test("replay sends the bytes as they were, with their own signature or a fresh one", async () => {
  const [shop, request] = [await handler(), await old()];
  const file = saved({ ...request, headers: { ...request.headers, Host: "shop.example", "X-Trace": "t" } });
  expect((await cli(["replay", file, "--to", shop.url, "--copies", "2"])).code).toBe(0);
  shop.answer = (_, response) => void response.writeHead(401).end("not whsec_local");
  expect(await cli(["replay", file, "--to", shop.url, "--secret", "whsec_local"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("Got     401  not ***"),
  });
  expect(shop.requests.map(({ body, headers }) => [body, headers["x-trace"], headers["kasera-event-id"]])).toEqual(
    Array(3).fill([BODY, "t", "evt_1"]),
  );
  const [{ headers: own }, , { headers, body }] = shop.requests;
  expect(own["kasera-signature-v1"]).toBe(request.headers["Kasera-Signature-V1"]);
  expect((await verify({ headers, body, secret: "whsec_local", at: new Date() })).ok).toBe(true);
});

test("a signature in the body is the only thing there that changes", async () => {
  const shop = await handler();
  const bodyWith = (key) =>
    `{\n "gross_amount": "5.00", "signature_key": "${key}", "order_id": "a\\/b", "status_code": "200"\n}`;
  await cli(["replay", saved({ headers: {}, body: bodyWith("f".repeat(128)) }), "--to", shop.url, "--secret", SECRET]);
  const [{ body }] = shop.requests;
  expect([body, (await verify({ body, secret: SECRET })).ok]).toEqual([bodyWith(JSON.parse(body).signature_key), true]);
});

test("replay exits 3 when nothing listens", async () => {
  expect((await cli(["replay", saved(await old()), "--to", await closedPortUrl()])).code).toBe(3);
});

test.each(["kasera", "stripe", "midtrans", "xendit"])(
  "sign's curl command for %s sends a request that verifies",
  async (gateway) => {
    const shop = await handler();
    const { stdout } = await cli([
      "sign",
      tempFile("body.json", `{"order_id": "it's \\"1\\""}\n`),
      "--gateway",
      gateway,
      "--secret",
      SECRET,
      "--curl",
      "--url",
      shop.url,
    ]);
    await promisify(execFile)("sh", ["-c", stdout]);
    const { headers, body } = shop.requests[0];
    expect([
      await verify({ headers, body, secret: SECRET }),
      await verify({ capture: stdout, secret: SECRET }),
    ]).toMatchObject(Array(2).fill({ ok: true, gateway }));
  },
);

test("a replay step makes an incident a regression test", async () => {
  const seed = `node -e 'new (require("${process.cwd()}/node_modules/better-sqlite3"))(process.env.DATABASE).exec("INSERT INTO orders (id) VALUES (" + process.argv[1] + ")")' "'o1'"`;
  const steps = [
    { exec: seed },
    { replay: "incident.txt" },
    "restart",
    { replay: { file: "incident.txt", effects: 1 } },
  ];
  const outcomeOf = async (FAULT) => {
    const folder = project(plainApp({ env: { FAULT } }), { steps });
    writeFileSync(join(folder.cwd, "incident.txt"), SAVED_AS.raw(await old()));
    return folder.test("case.yaml", "--allow-exec").ended;
  };
  expect(await outcomeOf("forgets")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('The order "o1" was fulfilled twice'),
  });
  expect((await outcomeOf("")).code).toBe(0);
});

test("a replay step's missing file is refused with its line", async () => {
  const { code, stderr } = await project(plainApp(), { steps: [{ replay: "gone.txt" }] }).test("case.yaml").ended;
  expect([code, stderr]).toEqual([2, expect.stringMatching(/case\.yaml:2.*no such file/s)]);
});
