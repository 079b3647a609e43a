// What a project's folder gives away about how to start it, and which gateway it uses.

import { parsedOrUndefined } from "../../shared/json.ts";
import { valueAt } from "../../shared/paths.ts";
import type { Reader } from "./sources.ts";

export interface Stack {
  name: string;
  start: string;
  /** Whether the start command is more than a guess. */
  isSure: boolean;
  note?: string;
  setup?: string;
  env?: Record<string, string>;
}

const firstOf = (read: Reader, ...names: string[]) => names.find((name) => read(name) !== undefined);

const PHP_WORKERS = "PHP_CLI_SERVER_WORKERS=4";

function node(read: Reader): Stack | undefined {
  const manifest = read("package.json");
  const field = (path: string) => String(valueAt(parsedOrUndefined(manifest ?? ""), path) ?? "");
  const main = firstOf(
    read,
    ...["server.js", "server.mjs", "app.js", field("main"), "index.js", "src/server.js", "src/index.js"].filter(
      Boolean,
    ),
  );
  if (manifest === undefined && !main) return undefined;
  // Such a start needs a build first.
  const needsBuild = /\b(?:next|nuxt|remix-serve)\b|\b(?:dist|build)\b/.test(field("scripts.start"));
  const script = (needsBuild ? ["dev", "start:dev", "start"] : ["start", "dev"]).find((name) =>
    field(`scripts.${name}`),
  );
  const setup = ["migrate", "db:migrate", "db:push"]
    .filter((name) => field(`scripts.${name}`))
    .map((name) => `npm run ${name}`)[0];
  // A watcher outlives the server's death, and restarts it whenever it writes a file.
  const watched = /^nodemon (\S+\.[cm]?js)$/.exec(field(`scripts.${script}`))?.[1];
  if (watched) return { name: "Node", start: `node ${watched}`, isSure: true, setup };
  if (script)
    return { name: "Node", start: script === "start" ? "npm start" : `npm run ${script}`, isSure: true, setup };
  return { name: "Node", start: `node ${main ?? "server.js"}`, isSure: main !== undefined, setup };
}

function php(read: Reader): Stack | undefined {
  const note = "Several workers let races show.";
  if (firstOf(read, "artisan"))
    return {
      name: "Laravel",
      start: `${PHP_WORKERS} php artisan serve --no-reload --port $PORT`,
      isSure: true,
      note,
      setup: "php artisan migrate",
      env: { LOG_CHANNEL: "stderr" },
    };
  const entry = firstOf(read, "public/index.php", "index.php");
  if (!entry && !firstOf(read, "composer.json")) return undefined;
  const root = entry === "public/index.php" ? " -t public" : "";
  return { name: "PHP", start: `${PHP_WORKERS} php -S 127.0.0.1:$PORT${root}`, isSure: entry !== undefined, note };
}

function python(read: Reader): Stack | undefined {
  if (firstOf(read, "manage.py"))
    return {
      name: "Django",
      start: "python3 manage.py runserver --noreload 127.0.0.1:$PORT",
      isSure: true,
      setup: "python3 manage.py migrate",
    };
  const main = firstOf(read, "app.py", "main.py", "server.py", "run.py", "app/main.py");
  const dependencies = ["requirements.txt", "pyproject.toml", "Pipfile"].flatMap((name) => read(name) ?? []);
  if (!main && dependencies.length === 0) return undefined;
  const module = (main ?? "app.py").slice(0, -".py".length).replace("/", ".");
  const uses = (name: RegExp) => name.test([...dependencies, main && read(main)].join("\n"));
  if (uses(/fastapi/i))
    return { name: "Python", start: `python3 -m uvicorn ${module}:app --port $PORT`, isSure: false };
  return {
    name: "Python",
    start: uses(/flask/i) ? `python3 -m flask --app ${module} run --port $PORT` : `python3 ${main ?? "app.py"}`,
    isSure: false,
  };
}

function rails(read: Reader): Stack | undefined {
  const isRails = firstOf(read, "bin/rails") ?? /\brails\b/.test(read("Gemfile") ?? "");
  // A killed server leaves its pid file behind, which would stop the next one.
  return isRails
    ? {
        name: "Rails",
        start: "bin/rails server --port $PORT --pid $HOOKLADDER_TMP/server.pid",
        isSure: true,
        setup: "bin/rails db:prepare",
      }
    : undefined;
}

const go = (read: Reader): Stack | undefined =>
  firstOf(read, "go.mod")
    ? { name: "Go", start: "go run .", isSure: firstOf(read, "main.go") !== undefined }
    : undefined;

function java(read: Reader): Stack | undefined {
  if (firstOf(read, "pom.xml"))
    return { name: "Java", start: "SERVER_PORT=$PORT mvn --offline spring-boot:run", isSure: false };
  return firstOf(read, "build.gradle", "build.gradle.kts")
    ? { name: "Java", start: "SERVER_PORT=$PORT ./gradlew --offline --no-daemon bootRun", isSure: false }
    : undefined;
}

/** Node comes last, since most other projects have a package.json for their front end. */
export const stackOf = (read: Reader): Stack | undefined =>
  [rails, php, go, java, python, node].map((recognise) => recognise(read)).find((stack) => stack !== undefined);

/** Text in which the name of every library that the project depends on stands. */
export function dependenciesOf(read: Reader): string {
  const named = (file: string, keys: string[]) =>
    keys.map((key) => JSON.stringify(Object.keys(valueAt(parsedOrUndefined(read(file) ?? ""), key) ?? {})));
  return [
    ...named("package.json", ["dependencies", "devDependencies"]),
    ...named("composer.json", ["require", "require-dev"]),
    ...[
      "requirements.txt",
      "pyproject.toml",
      "Pipfile",
      "go.mod",
      "Gemfile",
      "pom.xml",
      "build.gradle",
      "build.gradle.kts",
    ].map((file) => read(file)?.replace(/^\s*(?:#|\/\/|module |name ?=|description ?=).*/gm, "")),
  ].join("\n");
}
