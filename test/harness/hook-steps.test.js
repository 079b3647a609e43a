import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { submissionOf } from "../../src/harness/app/steps/form.ts";
import { cli } from "../support/processes.js";
import { plainApp, project } from "../support/projects.js";
import { handler, tempFolder } from "../support/servers.js";

const page = (html) => (response) => response.writeHead(200, { "content-type": "text/html" }).end(html);
const json = (value, headers) => (response) => response.writeHead(200, headers).end(JSON.stringify(value));
const redirect = (status, location, headers) => (response) =>
  response.writeHead(status, { location, ...headers }).end();

/** Plays steps, written as in a file, as the `seed` of a site with these routes. */
async function play(steps, routes = {}) {
  const site = await handler(({ url }, response) => {
    site.methods.push(response.req.method);
    return (routes[url.split("?")[0]] ?? json({}))(response);
  });
  site.methods = [];
  const cwd = tempFolder();
  const file = `app:\n  webhook: ${site.url}\n  secret: whsec_example\n  seed:\n${steps.replace(/^\n/, "")}`;
  writeFileSync(join(cwd, "hookladder.yaml"), file);
  const ended = await cli(["test", "--only", "genuine"], { cwd });
  const requests = site.requests.map((request, index) => ({ ...request, method: site.methods[index] }));
  return { ...ended, cwd, origin: new URL(site.url).origin, requests: requests.filter(({ url }) => url !== "/hook") };
}

test("a saved value is escaped for each place that it goes to, and keeps its type in JSON", async () => {
  const odd = `a "b" & c/d?$(touch x) é`;
  const { requests, cwd } = await play(
    `
    - request: POST /first
      save: { odd: data.odd, id: "data.items[0].id", count: data.items.length }
    - request: PUT /second/\${odd}?q=\${odd}
      json: { odd: "<\${odd}>", id: "\${id}", count: 2, zip: 00123, quoted: "2", gift: true, none: null }
    - request: post /third
      form: { odd: "\${odd}", size: [1, 2] }
      headers: { X-Count: "\${count}" }
      auth: "me:\${odd}"
    - run: printf %s "$odd" > saved`,
    { "/first": json({ data: { odd, items: [{ id: 7 }] } }) },
  );
  const [, second, third] = requests;
  expect(second).toMatchObject({
    method: "PUT",
    url: `/second/${encodeURIComponent(odd)}?q=${encodeURIComponent(odd)}`,
  });
  expect(JSON.parse(second.body)).toEqual({
    odd: `<${odd}>`,
    id: 7,
    count: 2,
    zip: "00123",
    quoted: "2",
    gift: true,
    none: null,
  });
  expect([...new URLSearchParams(third.body)]).toEqual([
    ["odd", odd],
    ["size", "1"],
    ["size", "2"],
  ]);
  expect(third.headers).toMatchObject({
    "x-count": "1",
    authorization: `Basic ${Buffer.from(`me:${odd}`).toString("base64")}`,
  });
  expect(readFileSync(join(cwd, "saved"), "utf8")).toBe(odd);
});

test("a value that is saved from a page loses its entities", async () => {
  const steps = `    - { request: GET /page, save: { next: '/href="(.*?)"/' } }\n    - GET \${next}`;
  expect((await play(steps, { "/page": page('<a href="/next?a=1&amp;b=2">On</a>') })).requests[1].url).toBe(
    "/next?a=1&b=2",
  );
});

test("a form is sent as a browser would, through redirects, until one leaves the application", async () => {
  const cookies = ["sid=1; Path=/; Secure; HttpOnly", "XSRF-TOKEN=a%3D; Path=/", "elsewhere=1; Path=/admin"];
  const { requests, origin, stderr } = await play(
    `
    - submit: /start
      form: { quantity: 2 }
      save: { order: "/orders\\\\/(\\\\d+)/" }
    - submit: .
      form: { order: "\${order}" }`,
    {
      "/start": redirect(302, "/basket", { "set-cookie": cookies }),
      "/basket": page(
        '<form method=POST action="add"><input type=hidden name=_token value="t&amp;1"><input name=quantity value=1></form>',
      ),
      "/add": redirect(307, "/add-here"),
      "/add-here": redirect(303, "/orders/12"),
      "/orders/12": page('<form method=post action=/pay enctype="multipart/form-data"></form>'),
      "/pay": redirect(303, "https://checkout.invalid/1"),
    },
  );
  expect(stderr).not.toContain("step");
  expect(requests.map(({ method, url }) => `${method} ${url}`).slice(0, 6)).toEqual([
    "GET /start",
    "GET /basket",
    "POST /add",
    "POST /add-here",
    "GET /orders/12",
    "POST /pay",
  ]);
  expect(requests[3]).toMatchObject({
    body: "_token=t%261&quantity=2",
    headers: { origin, referer: `${origin}/basket`, cookie: "sid=1; XSRF-TOKEN=a%3D", "x-xsrf-token": "a=" },
  });
  expect(requests[5].body).toMatch(/name="order"\r\n\r\n12\r\n/);
});

test.each([
  [
    "<input name=a><input name=b value=1 disabled><input type=file name=c><textarea name=d>x &lt; y</textarea>",
    "a=&d=x+%3C+y",
  ],
  [
    "<input type=checkbox name=a checked><input type=checkbox name=b><input type=radio name=c value=1><input type=radio name=c value=2 checked>",
    "a=on&c=2",
  ],
  [
    "<select name=a><option value=1>One<option value=2>Two</select><select name=b><option>x<option selected value=y>Why</select>",
    "a=1&b=y",
  ],
  [
    "<select name=a><option selected>Large</select><select name=b multiple><option selected value=1>One<option value=2>Two<option selected value=3>Three</select>",
    "a=Large&b=1&b=3",
  ],
  [
    "<fieldset disabled><input name=a value=1></fieldset><template><input name=b></template><input TYPE=HIDDEN NAME=c value=1>",
    "c=1",
  ],
  [
    "<button type=button name=a>+</button><input type=SUBMIT name=go value=Buy><button name=other>No</button>",
    "go=Buy",
  ],
  ["<input name=a value=1></form><input form=f name=b value=2><input name=c value=3>", "a=1&b=2"],
  [
    "<select name=a><optgroup label=x><option value=7>S</optgroup></select><select name=b><option disabled>sold<option>ok</select>",
    "a=7&b=ok",
  ],
  [
    "<select name=a><option disabled selected value=x></select><textarea name=b>\n</textarea><input type=image name=c>",
    "b=&c.x=0&c.y=0",
  ],
])("the form %s sends %s", (inside, sent) => {
  const { fields } = submissionOf(`<form id=f method=post>${inside}</form>`, "http://localhost/", undefined);
  expect(String(new URLSearchParams(fields))).toBe(sent);
});

const SEVERAL = `<form action=/search><button>Buy later</button></form>
  <form method=post action=/cart><button name=do value=add>Add to\n cart</button><button formaction=/now id=quick><b>Buy</b></button></form>`;

test.each([
  ["add to cart", { url: "http://localhost/cart", method: "POST", fields: [["do", "add"]] }],
  ["Buy", { url: "http://localhost/now", fields: [] }],
  ["quick", { url: "http://localhost/now" }],
  ["/search", { url: "http://localhost/search" }],
  ["later", { url: "http://localhost/search", method: "GET" }],
])("the button %s chooses its form", (button, submission) => {
  expect(submissionOf(SEVERAL, "http://localhost/shop", button)).toMatchObject(submission);
});

test.each([
  [
    "- GET /\n    - { request: POST /no, json: { password: hunter2hunter2 } }\n    - GET /",
    /seed, step 2: POST \/no answered 422 {2}No such buyer\nIts body was \{"password":"\*\*\*"\}/,
  ],
  ["- submit: /none", /step 1: the page \/none has no form/],
  [
    "- submit: /several",
    /has 2 forms. Choose one with `button`:\n {2}GET \/search: "Buy later"\n {2}POST \/cart: "Add to cart", "Buy"/,
  ],
  ["- { submit: /several, button: Pay }", /has no button "Pay". Its forms are:\n {2}GET \/search/],
  ["- { request: GET /data, save: { id: data.id } }", /can't save id: the answer has no data.id. It has: order.id/],
  ["- { request: GET /big, save: { id: id } }", /id has more digits than a JSON number keeps/],
  ["- GET /loop", /step 1: GET \/loop answered 302/],
  ["- GET /huge", /step 1: GET \/huge: the answer is over the limit of 8388608 bytes/],
  ["- run: echo oh >&2; exit 4", /step 1: echo oh >&2; exit 4\n.*exit code 4: oh/],
  [
    '- { request: GET /data, save: { two: text } }\n    - { request: GET /, headers: { A: "${two}" } }',
    /step 2: the header a has a line break/,
  ],
])("a step that fails says why: %s", async (steps, message) => {
  const ended = await play(`    ${steps}`, {
    "/no": (response) => response.writeHead(422).end("No such buyer"),
    "/none": page("<p>Hello"),
    "/several": page(SEVERAL),
    "/data": json({ order: { id: 1 }, text: "a\r\nB: c" }),
    "/big": page('{"id": 12345678901234567890}'),
    "/loop": redirect(302, "/loop"),
    "/huge": page("x".repeat(9_000_000)),
  });
  expect(ended).toMatchObject({ code: 3, stderr: expect.stringMatching(message) });
});

test.each([
  ["- { request: POST /a, jsno: {} }", 'did you mean "json"'],
  ["- { request: /a }", "must be a method and then a path"],
  ["- { request: POST /a, submit: /b }", "begin a new step with a dash"],
  ["- { submit: /a, json: {} }", "doesn't go with submit"],
  ["- { submit: POST /a }", "must be the page that has the form"],
  ["- { json: {} }", "needs one of request, submit, run and sql"],
  ['- { request: GET /a, save: { id: "/(/" } }', "is not a regular expression"],
  ['- { request: POST /a, json: { a: "${HOOKLADDER_EMIAL}" } }', "did you mean HOOKLADDER_EMAIL"],
  ['- { request: "GET /${id}", save: { id: id } }', "id is not set"],
])("%s is refused with its line, before anything is sent", async (step, message) => {
  const { code, stderr, requests } = await play(`    ${step}`);
  expect([code, requests, stderr]).toEqual([2, [], expect.stringContaining(message)]);
  expect(stderr).toContain("hookladder.yaml:5:");
});

test("setup runs once before the first start, and seed once after it, however often it restarts", async () => {
  const app = plainApp();
  const folder = project(
    {
      ...app,
      start: `echo start >> log; ${app.start}`,
      setup: [{ run: `echo setup >> log; echo '{"id": 5}'`, save: { product: "id" } }],
      seed: ["GET /status/200", 'echo "seed $product" >> log'],
    },
    { steps: ["restart", "pay", { expect: { effects: 1 } }] },
  );
  expect((await folder.test("case.yaml").ended).code).toBe(0);
  expect(folder.read("log")).toBe("setup\nstart\nseed 5\nstart\n");
});
