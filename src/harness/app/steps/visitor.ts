import { randomBytes } from "node:crypto";
import type { CookieJar } from "tough-cookie";
import type { Tree } from "../../../shared/paths.ts";

/** One buyer's browser. It lasts through the steps of an order, and its probe gets it too. */
export class Visitor {
  readonly username = `buyer${randomBytes(5).toString("hex")}`;
  readonly email = `${this.username}@example.com`;
  readonly saved: Tree = {};
  /** Made at the first cookie, since the library is slow to load. */
  #jar: CookieJar | undefined;

  get hasCookies(): boolean {
    return this.#jar !== undefined;
  }

  cookiesFor(url: string): { key: string; value: string; cookieString(): string }[] {
    return this.#jar?.getCookiesSync(url) ?? [];
  }

  async keepCookies(url: string, given: string | string[] | undefined): Promise<void> {
    if (given === undefined) return;
    const { CookieJar } = await import("tough-cookie");
    this.#jar ??= new CookieJar();
    for (const cookie of [given].flat()) this.#jar.setCookieSync(cookie, url, { ignoreError: true });
  }
}

/** More than any scenario makes, and a search looks back on far fewer. */
const REMEMBERED_BUYERS = 50_000;

interface Buyer {
  /** What the application calls the order. */
  name: string;
  visitor: Visitor | undefined;
}

/** Who made each order, by the id that the gateway has for it. */
export class Buyers extends Map<string, Buyer> {
  add(key: string, buyer: Buyer): void {
    const [oldest] = this.keys();
    if (oldest !== undefined && this.size >= REMEMBERED_BUYERS) this.delete(oldest);
    this.delete(key);
    this.set(key, buyer);
  }
}
