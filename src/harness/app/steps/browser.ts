// Requests as a browser makes them: with cookies, from a page, and following redirects.

import { unescape as percentDecode } from "node:querystring";
import { parseTarget, type Target } from "../../../shared/target.ts";
import { reachOf } from "../../../transport/addresses.ts";
import type { Answer } from "../../../transport/answer.ts";
import type { OutgoingRequest } from "../../../transport/connection.ts";
import { isPage } from "../../verdict/reply.ts";
import type { Visitor } from "./visitor.ts";

export type Asking = (target: Target, request: OutgoingRequest) => Promise<Answer>;

export type BrowserRequest = OutgoingRequest & { method: string; url: string };

/** Where a request has ended, after its redirects. */
export interface Arrival {
  request: BrowserRequest;
  answer: Answer;
  /** It was sent on, out of the application: to the gateway's checkout, say. */
  hasLeft: boolean;
}

const MOST_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
/** The cookies that axios and Angular, and Django's own script, repeat in a header. */
const CSRF_HEADERS = new Map([
  ["XSRF-TOKEN", "x-xsrf-token"],
  ["csrftoken", "x-csrftoken"],
]);

const isLoopback = ({ hostname }: URL) => reachOf(hostname.replace(/^\[|\]$/g, "")) === "loopback";

/** An application may call itself localhost on one page and 127.0.0.1 on the next. */
function within(origin: string, url: URL): string | undefined {
  const home = new URL(origin);
  const isSame =
    url.origin === origin ||
    (url.port === home.port && url.protocol === home.protocol && isLoopback(url) && isLoopback(home));
  return isSame ? origin + url.pathname + url.search : undefined;
}

export class Browser {
  /** The last page that was shown. */
  page: { url: string; html: string } | undefined;

  constructor(
    private readonly visitor: Visitor,
    private readonly ask: Asking,
    private readonly homeOrigin: string | undefined,
    private readonly edit = (request: BrowserRequest) => request,
  ) {}

  /** With the visitor's cookies, and nothing more. */
  async fetch(given: BrowserRequest): Promise<Answer> {
    const { url, ...request } = this.edit(given);
    const target = parseTarget(url);
    const cookies = this.visitor.cookiesFor(target.bare).map((cookie) => cookie.cookieString());
    const cookie = [...cookies, ...(request.headers.cookie ? [request.headers.cookie] : [])].join("; ");
    const answer = await this.ask(target, { ...request, headers: { ...request.headers, ...(cookie && { cookie }) } });
    await this.visitor.keepCookies(target.bare, answer.headers?.["set-cookie"]);
    return answer;
  }

  async visit(first: BrowserRequest): Promise<Arrival> {
    let request = { ...first, url: this.#asHome(first.url) };
    const { origin } = parseTarget(request.url);
    for (let hops = 0; ; hops++) {
      const answer = await this.fetch({ ...request, headers: { ...this.#headersFor(request), ...request.headers } });
      const { status, location, body } = answer;
      const { bare } = parseTarget(request.url);
      const next = location !== null && REDIRECTS.includes(status ?? 0) ? URL.parse(location, bare) : null;
      const url = next && (within(origin, next) ?? (this.homeOrigin && within(this.homeOrigin, next)));
      if (!url || hops === MOST_REDIRECTS) {
        const isHtml = isPage(body) || /html/.test(String(answer.headers?.["content-type"])) || body?.includes("<form");
        if (isHtml && !next) this.page = { url: bare, html: body ?? "" };
        return { request, answer, hasLeft: next !== null && !url };
      }
      const { "content-type": _, ...headers } = request.headers;
      request = status === 307 || status === 308 ? { ...request, url } : { method: "GET", url, headers, body: "" };
    }
  }

  #asHome(url: string): string {
    const { origin, authorization } = parseTarget(url);
    return (
      (this.homeOrigin && origin !== this.homeOrigin && !authorization && within(this.homeOrigin, new URL(url))) || url
    );
  }

  #headersFor({ method, url }: BrowserRequest): Record<string, string> {
    const { origin, bare } = parseTarget(url);
    const referer = new URL(this.page?.url ?? `${origin}/`);
    const tokens = this.visitor.cookiesFor(bare).flatMap(({ key, value }) => {
      const header = CSRF_HEADERS.get(key);
      return header ? [[header, percentDecode(value)]] : [];
    });
    const isWrite = method !== "GET" && method !== "HEAD";
    return { referer: referer.href, ...(isWrite && { origin: referer.origin }), ...Object.fromEntries(tokens) };
  }
}
