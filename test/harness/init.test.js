import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { initProject } from "../../src/harness/init/init.ts";
import { readConfigFile } from "../../src/shared/config/config-file.ts";
import { cli } from "../support/processes.js";
import { tempFolder } from "../support/servers.js";

function folderWith(files) {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

test.each([
  ["Node", "standard", "npm start", { "package.json": '\ufeff{"scripts":{"start":"x"},"dependencies":{"svix":"1"}}' }],
  ["Node", "kasera", "node app.js", { "package.json": '{"name":"pinstripe"}', "app.js": "" }],
  [
    "Laravel",
    "midtrans",
    "artisan serve",
    { artisan: "", "package.json": "{}", "composer.json": '{"require":{"midtrans/midtrans-php":"2"}}' },
  ],
  ["PHP", "kasera", "-t public", { "public/index.php": "" }],
  ["Django", "stripe", "manage.py runserver", { "manage.py": "", "requirements.txt": "# xendit later\nstripe==9" }],
  ["Python", "kasera", "flask --app app", { "app.py": "import flask" }],
  ["Go", "xendit", "go run .", { "go.mod": "module stripe-free\nrequire github.com/xendit/xendit-go v7" }],
  ["Rails", "kasera", "bin/rails server", { Gemfile: 'gem "rails"', "package.json": "{}" }],
  [null, "kasera", "FILL_IN", {}],
])("a %s folder that uses %s gets a file that reads", async (stack, gateway, start, files) => {
  const folder = folderWith(files);
  expect(await initProject(folder)).toMatchObject({ stack, gateway });
  const { settings, app } = readConfigFile(join(folder, "hookladder.yaml"), {});
  expect([settings.gateway, app.start]).toEqual([gateway, expect.stringContaining(start)]);
});

test("it says what is left to fill in, and never overwrites a file", async () => {
  const cwd = folderWith({ "go.mod": "" });
  expect((await cli(["init"], { cwd })).stdout).toMatch(/Left to fill in:.*app.probe/s);
  writeFileSync(join(cwd, "hookladder.yaml"), "mine");
  expect(await cli(["init"], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("already exists") });
  expect(readFileSync(join(cwd, "hookladder.yaml"), "utf8")).toBe("mine");
});

const STRIPE = '{"scripts": {"start": "node server.js"}, "dependencies": {"stripe": "1"}}';
const [SECRET, KEY] = ["${HOOKLADDER_SECRET}", "${HOOKLADDER_API_KEY}"];

test.each([
  [
    "Express under backend/, beside a front end",
    {
      start: "cd backend && npm start",
      webhook: "/api/payments/events",
      env: { STRIPE_SK: KEY, STRIPE_ENDPOINT_SECRET: SECRET, CLIENT_URL: "http://localhost:${PORT}" },
    },
    {
      "package.json": "{}",
      "app/package.json": '{"scripts": {"start": "vite"}, "dependencies": {"@stripe/stripe-js": "1"}}',
      "backend/package.json": STRIPE,
      "backend/.env.example": "STRIPE_SK=\nSTRIPE_PUBLISHABLE_KEY=\nCLERK_WEBHOOK_SECRET=\nexport CLIENT_URL=x",
      "backend/server.js":
        'import payments from "./routes/payments.js";\napp.use("/api/payments", raw(), payments);\napp.listen(process.env.PORT)',
      "backend/routes/payments.js":
        'const { STRIPE_ENDPOINT_SECRET } = process.env;\nrouter.post("/pay", pay);\nrouter.post("/events", () => stripe.webhooks.constructEvent())',
    },
  ],
  [
    "Next.js",
    {
      start: "npm run dev",
      webhook: "/api/webhooks/stripe",
      env: { STRIPE_SECRET_KEY: KEY, STRIPE_WEBHOOK_SECRET: SECRET },
    },
    {
      "package.json": '{"scripts": {"dev": "next dev", "start": "next start"}, "dependencies": {"stripe": "1"}}',
      "src/app/api/webhooks/clerk/route.ts": "svix-signature",
      "src/app/(shop)/api/webhooks/stripe/route.ts":
        "constructEvent(process.env.STRIPE_WEBHOOK_SECRET!, process.env['STRIPE_SECRET_KEY'])",
    },
  ],
  [
    "a server with a port of its own",
    { webhook: "localhost:4242/webhook", env: { STRIPE_KEY: KEY, WEBHOOK_SECRET: SECRET } },
    {
      "package.json": STRIPE,
      "server.js": "process.env.STRIPE_KEY; app.post('/webhook', process.env.WEBHOOK_SECRET); app.listen(4242)",
    },
  ],
  [
    "Laravel",
    { webhook: "/api/midtrans/callback", env: { MIDTRANS_SERVER_KEY: SECRET, LOG_CHANNEL: "stderr" } },
    {
      artisan: "",
      "composer.json": '{"require": {"midtrans/midtrans-php": "2"}}',
      "config/midtrans.php": "<?php return [env('MIDTRANS_SERVER_KEY'), env('MIDTRANS_CLIENT_KEY')];",
      "routes/api.php": "Route::post('/login', 'a');\nRoute::post('midtrans/callback', [Payments::class, 'take']);",
    },
  ],
  [
    "Django",
    { webhook: "/pay/webhook/", env: { XENDIT_API_KEY: KEY, XENDIT_CALLBACK_TOKEN: SECRET } },
    {
      "manage.py": "",
      "site/settings.py": 'os.environ["XENDIT_API_KEY"], os.getenv("XENDIT_CALLBACK_TOKEN")',
      "site/urls.py": "path('pay/', include('payments.urls')),",
      "payments/urls.py": "path('', views.pay),\npath('webhook/', views.hook),",
    },
  ],
  [
    "Laravel's groups",
    { webhook: "/api/v1/callback", env: { MIDTRANS_KEY: SECRET, LOG_CHANNEL: "stderr" } },
    {
      artisan: "",
      ".env.example": "MIDTRANS_KEY=",
      "routes/api.php":
        "Route::prefix('admin')->group(function () {\nRoute::get('/{id}', 'a');\n});\nRoute::prefix('v1')->group(function () {\nRoute::post('callback', 'b');\n});",
    },
  ],
  [
    "Nest",
    { webhook: "/api/payments/webhook", env: { STRIPE_PRIVATE: KEY, STRIPE_HOOK: SECRET } },
    {
      "package.json": STRIPE,
      "src/main.ts": "app.setGlobalPrefix('api'); process.env.STRIPE_PRIVATE, process.env.STRIPE_HOOK",
      "src/payments.ts": "@Controller('payments')\n@Post('webhook')",
    },
  ],
  [
    "FastAPI",
    { webhook: "/api/billing/webhook", env: { API_KEY_STRIPE: KEY, WEBHOOK_SECRET: SECRET } },
    {
      "main.py": 'from fastapi import FastAPI\nfrom billing import router\napp.include_router(router, prefix="/api")',
      "billing.py":
        'getenv("API_KEY_STRIPE"), getenv("WEBHOOK_SECRET")\nrouter = APIRouter(prefix="/billing")\n@router.post("/webhook")',
    },
  ],
])("it reads %s", async (_, wanted, files) => {
  const folder = folderWith({ ...files, ".env": "STRIPE_OTHER_SECRET=sk_live_neverRead" });
  await initProject(folder);
  const { app } = readConfigFile(join(folder, "hookladder.yaml"), {});
  expect([app, app.env]).toEqual([expect.objectContaining({ ...wanted, offline: true }), wanted.env]);
  expect(readFileSync(join(folder, "hookladder.yaml"), "utf8")).not.toMatch(/OTHER|neverRead/);
});

const DATABASE = "${HOOKLADDER_DATABASE}";
const node = (...names) =>
  JSON.stringify({ dependencies: Object.fromEntries(["stripe", ...names].map((name) => [name, "1"])) });

test.each([
  [
    "pg, Resend and nodemailer",
    {
      database: expect.stringMatching(/^postgres:\/\/postgres@localhost\/\w+_test$/),
      services: [{ host: "api.resend.com" }],
    },
    { DATABASE_URL: DATABASE, RESEND_API_KEY: "only-for-tests", SMTP_URL: "${HOOKLADDER_SMTP_URL}" },
    { "package.json": node("pg", "resend", "nodemailer"), ".env.example": "DATABASE_URL=\nRESEND_API_KEY=\nSMTP_URL=" },
  ],
  [
    "Prisma on SQLite",
    { database: "${HOOKLADDER_TMP}/test.db" },
    { DATABASE_URL: `file:${DATABASE}` },
    {
      "package.json": node("@prisma/client"),
      "prisma/schema.prisma": 'datasource db {\n  provider = "sqlite"\n  url = env("DATABASE_URL")\n}',
    },
  ],
  [
    "Laravel on MySQL",
    { database: expect.stringMatching(/^mysql:/) },
    {
      DB_HOST: "${HOOKLADDER_DATABASE_HOST}",
      DB_PORT: "${HOOKLADDER_DATABASE_PORT}",
      DB_DATABASE: "${HOOKLADDER_DATABASE_NAME}",
      DB_USERNAME: "${HOOKLADDER_DATABASE_USER}",
      MAIL_HOST: "${HOOKLADDER_SMTP_HOST}",
      MAIL_MAILER: "smtp",
      MAIL_USERNAME: "only-for-tests",
    },
    {
      artisan: "",
      ".env.example":
        "# DB_CONNECTION=pgsql\nDB_CONNECTION=mysql\nDB_HOST=\nDB_PORT=\nDB_DATABASE=\nDB_USERNAME=\nMAIL_MAILER=log\nMAIL_HOST=\nMAIL_USERNAME=",
    },
  ],
  [
    "a file that the source names, and a host that it calls",
    { database: "api/data/shop.db", services: [{ host: "api.telegram.org" }] },
    {},
    {
      "api/package.json": node("better-sqlite3"),
      "api/server.js": 'new Database("./data/shop.db"); fetch("https://api.telegram.org/bot"); app.post("/webhook")',
    },
  ],
])("it finds %s", async (_, wanted, env, files) => {
  const folder = folderWith(files);
  await initProject(folder);
  expect(readConfigFile(join(folder, "hookladder.yaml"), {}).app).toMatchObject({ ...wanted, env });
});

test("test names all that init couldn't find", async () => {
  const cwd = folderWith({});
  await cli(["init"], { cwd });
  const { code, stderr } = await cli(["test"], { cwd });
  expect([code, stderr.match(/\w+(?=: is still to fill in)/g)]).toEqual([
    2,
    ["start", "webhook", "FILL_IN_SECRET", "FILL_IN_API_KEY"],
  ]);
});
