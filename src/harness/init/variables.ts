// Which variables an application reads, and what a run should give each.

import type { Gateway } from "../../gateways/gateway.ts";
import type { Source } from "./sources.ts";

const NAME = "([A-Z][A-Z0-9_]+)";
const READS = [
  `\\benv\\.${NAME}\\b`,
  `(?:env|environ|ENV|_SERVER|environ\\.get|env\\.(?:get|str)|ENV\\.fetch|[gG]et[eE]nv|LookupEnv|config|[cC]onfig(?:Service)?\\.get(?:OrThrow)?(?:<\\w+>)?|[rR]equired?(?:Env)?)[[(]\\s*["'\`]${NAME}["'\`]`,
].map((pattern) => new RegExp(pattern, "g"));
const DESTRUCTURED =
  /\{([\w\s,=:"'./-]{1,1000})\}\s*=\s*process\.env\b|import\s*\{([\w\s,]{1,1000})\}\s*from\s*["']\$env\//g;

const matchesOf = (text: string, pattern: RegExp) =>
  [...text.matchAll(pattern)].map((match) => match[1] ?? match[2] ?? "");

export function variablesIn(sources: Source[], exampleEnv: string): string[] {
  const names = sources.flatMap(({ path, text }) => [
    ...READS.flatMap((pattern) => matchesOf(text, pattern)),
    ...matchesOf(text, DESTRUCTURED).flatMap((list) => list.match(/\b[A-Z][A-Z0-9_]+\b/g) ?? []),
    ...(path.endsWith(".properties") ? matchesOf(text, /\$\{([A-Z][A-Z0-9_]+)[:}]/g) : []),
  ]);
  return [...new Set([...matchesOf(exampleEnv, /^[ \t]*(?:export +)?([A-Za-z_]\w*) *=/gm), ...names])];
}

const NO_SECRET = /PUBLI|CLIENT_?KEY|_(?:URL|ID|PATH|ENABLED|TOLERANCE)$/i;
const OF_WEBHOOKS = /(?:HOOK|ENDPOINT|SIGNING|CALLBACK|VERIF|_WH_).*(?:SECRET|TOKEN|KEY)|SECRET.*HOOK|WHSEC|HOOK$/i;
const OF_API = /(?:SECRET|KEY|_SK|TOKEN|PRIVATE)(?:_[a-z]+)?$/i;
/** A name that has no service's name in it. */
const OF_ANY_GATEWAY =
  /^(?:(?:PAYMENTS?|GATEWAY|PG)_|(?:WEBHOOK|ENDPOINT|CALLBACK|SIGNING)_(?:SIGNING_)?(?:SECRET|TOKEN|KEY)$|SERVER_?KEY$)/i;
/** An application signs its own logins with these, and often won't start without. */
const OWN_SECRET = /^(?:JWT|SESSION|COOKIE|CSRF|(?:NEXT|BETTER_)?AUTH|(?:ACCESS|REFRESH)_TOKEN)_SECRET(?:_KEY)?$/;
const OWN_ADDRESS =
  /^(?:NEXT_PUBLIC_|PUBLIC_|VITE_)?(?:(?:APP|BASE|SITE|SERVER|BACKEND|FRONTEND|CLIENT|HOST|NEXTAUTH|(?:BETTER_)?AUTH|APP_BASE)_URL|(?:YOUR_)?DOMAIN(?:_URL)?|URL|ORIGIN)$/;

/** What each of the names should be set to, for those whose meaning shows. */
export function valuesFor(names: string[], { name, api }: Gateway): Record<string, string> {
  const namesGateway = (each: string) => api?.sdkPattern.test(each) ?? each.toLowerCase().includes(name);
  function valueFor(each: string): string | undefined {
    if (OWN_SECRET.test(each)) return "only-for-tests-and-long-enough-for-any-library";
    if (OWN_ADDRESS.test(each)) return `http://localhost:\${PORT}`;
    if (/^(?:APP|SERVER|HTTP|API|BACKEND)_PORT$/.test(each)) return `\${PORT}`;
    if (api && namesGateway(each) && /(?:BASE|API)_URL$/.test(each) && !/PUBLIC/.test(each))
      return `\${HOOKLADDER_URL}`;
    if (NO_SECRET.test(each) || !(namesGateway(each) || OF_ANY_GATEWAY.test(each))) return undefined;
    if (OF_WEBHOOKS.test(each)) return `\${HOOKLADDER_SECRET}`;
    if (!OF_API.test(each)) return undefined;
    return api && !signsWithKey(api) ? `\${HOOKLADDER_API_KEY}` : `\${HOOKLADDER_SECRET}`;
  }
  return Object.fromEntries(names.map((each) => [each, valueFor(each)]).filter(([, value]) => value));
}

/** Whether one key both opens its API and signs its events. */
export const signsWithKey = (api: NonNullable<Gateway["api"]>) => api.key("test", undefined, "secret") === "secret";
