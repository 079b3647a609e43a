// Finds an application's routes in its source, by the forms that the common frameworks have. It is a guess.

import { posix } from "node:path";
import type { Source } from "./sources.ts";

export interface Route {
  path: string;
  /** The code from it to the next route, or the whole of a file that is one route. */
  code: string;
}

const QUOTED = "[\"'`]([^\"'`\\s]{0,200})[\"'`]";
/** Express and its kin, Flask, FastAPI, Laravel, Gin, Django, net/http, Spring, Nest, Rails and Sinatra. */
const DECLARED = new RegExp(
  `(?:(?<!axios|http|requests|api|client|this|request)(?:\\.|::)(?:post|POST|Post|all|any|route|Handle(?:Func)?)\\(|\\bpath\\(|@Post(?:Mapping)?\\((?:(?:value|path) ?= ?)?|^[ \\t]*post )\\s*(?:["']POST (?=/)(\\S+?)["']|${QUOTED})`,
  "gm",
);
/** A server without a framework compares the path itself. */
const COMPARED =
  /(?:url|path(?:name)?|line|PATH_INFO["']\]|route)\s*===?\s*["'](?:POST )?(\/[\w/.-]*)["']|["']POST (\/[\w/.-]*)["']/g;
const OWN_PREFIX = new RegExp(
  `(?:(?:url_)?prefix\\s*[=:]\\s*|@(?:Controller|RequestMapping)\\(|\\.basePath\\()${QUOTED}`,
);
const FILE_ROUTES = [
  /^(?:src\/)?app(\/.+)\/route\.[jt]s$/,
  /^(?:src\/)?pages(\/api\/.+?)(?:\/index)?\.[jt]s$/,
  /^src\/routes(\/.+)\/\+server\.[jt]s$/,
  /^server(\/api\/.+?)(?:\.post)?\.[jt]s$/,
];

const joined = (...parts: string[]) => posix.join("/", ...parts);
const stemOf = (path: string) => path.replace(/(?:\/index)?\.\w+$/, "");

/** Where another file mounts this one, with where that one is mounted in turn. */
function mountOf(file: Source, sources: Source[], depth = 0): string {
  if (file.path === "routes/api.php") return "/api";
  if (file.text.includes("@Controller"))
    return sources.map(({ text }) => /setGlobalPrefix\(\s*["'`]([^"'`]*)/.exec(text)?.[1]).find(Boolean) ?? "";
  const stem = stemOf(file.path);
  const isThisFile = (from: string, imported: string) =>
    stemOf(`${posix.join(posix.dirname(from), imported).replace(/\.[mc]?[jt]s$/, "")}.x`) === stem;
  for (const parent of depth < 3 ? sources : []) {
    const { path, text } = parent;
    if (parent === file || !/\.use\(|\.route\(|include|register_blueprint/.test(text)) continue;
    const imports = [
      ...text.matchAll(
        /(?:import|const|let|var)\s+\{?\s*(?:\w+ as )?(\w+)[\w\s,]{0,200}\}?\s*(?:from|= ?require\()\s*["'](\.[^"']*)["']/g,
      ),
    ];
    const variable = imports.find(([, , imported = ""]) => isThisFile(path, imported))?.[1];
    const mounted = [...text.matchAll(/\.(?:use|route)\(\s*(?:["'`](\/[^"'`]*)["'`]\s*,)?([^;\n]*)/g)].find(
      ([, , rest = ""]) => {
        const required = /require\(["'](\.[^"']*)/.exec(rest)?.[1];
        return required ? isThisFile(path, required) : variable !== undefined && rest.split(/\W+/).includes(variable);
      },
    );
    const included = [...text.matchAll(/path\(\s*["']([^"']*)["'],\s*include\(\s*["']([\w.]+)["']/g)].find(
      ([, , module = ""]) => stem.endsWith(module.replaceAll(".", "/")),
    );
    const module = posix.basename(stem);
    const registered = [
      ...text.matchAll(/(?:include_router|register_blueprint)\(\s*(?=[^)]*prefix\s*=\s*["']([^"']*))([\w.]+)/g),
    ].find(
      ([, , name = ""]) =>
        name.includes(module) ||
        text.split("\n").some((line) => line.includes(`${module} import `) && line.includes(name)),
    );
    const found = mounted ?? included ?? registered;
    if (found) return joined(mountOf(parent, sources, depth + 1), found[1] ?? "");
  }
  return "";
}

/** The prefixes of Laravel's groups that are still open at the end of this code. */
function groupsAround(code: string): string[] {
  const open: string[] = [];
  let prefix = "";
  for (const [token, given] of code.matchAll(/(?:prefix\(|["']prefix["']\s*=>)\s*["']([^"']*)|[{};]/g)) {
    if (token === "{") open.push(prefix);
    if (token === "}") open.pop();
    prefix = given ?? "";
  }
  return open;
}

function routesIn(file: Source, sources: Source[], isWanted: (route: Route) => boolean): Route[] {
  const { path, text } = file;
  const ofFile = FILE_ROUTES.map((pattern) => pattern.exec(path)?.[1]).find(Boolean);
  if (ofFile) return [{ path: ofFile.replace(/\/\([^/]*\)/g, ""), code: text }].filter(isWanted);
  const matches = [...text.matchAll(DECLARED), ...text.matchAll(COMPARED)].sort((a, b) => a.index - b.index);
  if (matches.length === 0 && path.endsWith(".php") && !/^\s*(?:namespace|class) /m.test(text))
    return [{ path: `/${path.replace(/^public(?:_html)?\//, "")}`, code: text }].filter(isWanted);
  const prefix = OWN_PREFIX.exec(text)?.[1] ?? "";
  return matches
    .map((match, index) => {
      const own = match[1] ?? match[2] ?? "";
      const whole = joined(prefix, ...groupsAround(text.slice(0, match.index)), own);
      return {
        path: own === "/" ? whole.replace(/(?<=.)\/$/, "") : whole,
        code: `${path}\n${text.slice(match.index, matches[index + 1]?.index)}`,
      };
    })
    .filter((route) => isWanted(route) && !/include\(/.test(route.code.split("\n")[1] ?? ""))
    .map((route) => ({
      ...route,
      path: route.path === "/" ? joined(mountOf(file, sources)) : joined(mountOf(file, sources), route.path),
    }));
}

const WEBHOOK_WORD = /hook|notif|callback|\bipn\b/i;
const VERIFIES = /construct_?event|signature|callback.token|\.notification\(|Notification\(/i;
const PAYS =
  /checkout\W+sessions?\W+create|payment_?intents?\W+create|create_?(?:transaction|invoice)|getSnap(?:Token|Url)|\.charge\(/i;
const SUBSCRIBES =
  /mode["']?\s*(?::|=>?)\s*["':]subscription|SessionModeSubscription|Mode\.SUBSCRIPTION|subscriptions?\W+create\(|newSubscription\(/i;
const HAS_PARAMETER = /[:<{[*$]/;

function best(sources: Source[], scoreOf: (route: Route) => number, isLikely: RegExp): string[] {
  const scored = sources
    .filter(({ path, text }) => isLikely.test(text) || isLikely.test(path))
    .flatMap((file) => routesIn(file, sources, (route) => scoreOf(route) > 0))
    .filter(({ path }) => !HAS_PARAMETER.test(path))
    .map((route) => ({ path: route.path, score: scoreOf(route) }));
  const most = Math.max(...scored.map(({ score }) => score));
  return [...new Set(scored.flatMap(({ path, score }) => (score === most ? [path] : [])))];
}

/** The likeliest paths of the handler. There are several when nothing tells them apart. */
export const webhookPaths = (sources: Source[], gatewayName: RegExp) =>
  best(
    sources,
    ({ path, code }) => {
      const [isNamed, verifies] = [WEBHOOK_WORD.test(path + code.split("\n", 2).join()), VERIFIES.test(code)];
      if (!isNamed && !verifies) return 0;
      return (
        Number(isNamed) + Number(/hook/i.test(path)) + 2 * Number(verifies) + 2 * Number(gatewayName.test(path + code))
      );
    },
    new RegExp(`${WEBHOOK_WORD.source}|${VERIFIES.source}`, "i"),
  );

export const checkoutPath = (sources: Source[]) => best(sources, ({ code }) => Number(PAYS.test(code)), PAYS)[0];

/** Libraries that sell subscriptions for an application, so that its own source shows none of it. */
const BILLING_LIBRARIES = /@better-auth\/stripe|laravel\/cashier|dj-stripe|gem ["']pay["']/;

/** Undefined for a project that sells none. */
export function subscribingIn(
  sources: Source[],
  dependencies: string,
): { path?: string; prices: string[] } | undefined {
  if (!BILLING_LIBRARIES.test(dependencies) && !sources.some(({ text }) => SUBSCRIBES.test(text))) return undefined;
  const prices = sources.flatMap(
    ({ text }) => text.match(/\bprice_(?!(?:data|id|ids|details|cents)\b)[A-Za-z\d]+\b(?=["':])/g) ?? [],
  );
  return {
    path: best(sources, ({ code }) => Number(SUBSCRIBES.test(code)), SUBSCRIBES)[0],
    prices: [...new Set(prices)],
  };
}

/** Of a server that doesn't take its port from a variable. */
export function fixedPort(sources: Source[]): string | undefined {
  const patterns = /\b(?:listen\(\s*|const (?:PORT|port) = |ListenAndServe\("[\w.]*:|\.Run\(":|set :port, )(\d{4,5})\b/;
  return sources.map(({ text }) => patterns.exec(text)?.[1]).find(Boolean);
}
