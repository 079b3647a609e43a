import { isShort, MASK, maskSecret, QUERY_SECRET } from "../../shared/mask.ts";
import { mapLeaves } from "../../shared/paths.ts";

/** A password in a URL, or what follows the scheme of an Authorization header. */
const CREDENTIAL = /(:\/\/[^\s:/@]{0,200}:(?=[^\s/@]{1,200}@)|\b(?:Basic|Bearer) (?=[\w+/.=-]{16}))[^\s@"']+/g;
/** As an object or a form is logged. The digit spares ordinary words. */
const NAMED_SECRET = /((?:key|secret|token|password)["']?(?:: ?|=)["']?)(?=[\w+/.=-]{0,200}\d)[\w+/.=-]{12,}/gi;
const SECRET_NAME = /secret|token|key|pass/i;
/** `BYPASS_CACHE=true` and `KEYMAP=ansi` hold none. */
const SURE_NAME = /(?:secret|token|password|passwd|(?:^|_)(?:key|pass))$/i;
const SWITCH = /^(?:true|false|null|none|yes|off)$/i;
/** A long search saves a token for every order, and only the latest are still in use. */
const MOST_PASSING = 100;

/** Takes secrets out of what an application or a hook has said. */
export class Masker {
  readonly #lasting = new Set<string>();
  #passing: string[] = [];
  readonly #keys: RegExp[] = [];
  /** The longest first, since a key may hold a token. */
  #sorted: string[] | undefined;

  hide(secret: string): void {
    if (this.#lasting.has(secret)) return;
    this.#lasting.add(secret);
    this.#sorted = undefined;
  }

  /** Any word that begins so, since a key may be printed before it is first used. */
  hideKeys(prefixes: string[]): void {
    if (prefixes.length > 0) this.#keys.push(new RegExp(`\\b(${prefixes.join("|")})[\\w+/=-]{8,}`, "g"));
  }

  hideSecretsIn(variables: Record<string, string | undefined>): void {
    for (const [name, value = ""] of Object.entries(variables)) {
      if (isShort(value) ? SURE_NAME.test(name) && !SWITCH.test(value) : SECRET_NAME.test(name)) this.hide(value);
      for (const [, , key = ""] of value.matchAll(QUERY_SECRET)) this.hide(key);
      this.hide(/:\/\/[^:/@]*:([^@]+)@/.exec(value)?.[1] ?? "");
    }
  }

  hideSaved(values: Record<string, string>): void {
    const secrets = Object.entries(values).flatMap(([name, value]) =>
      SECRET_NAME.test(name) && !isShort(value) ? [value] : [],
    );
    this.#passing = [...this.#passing, ...secrets].slice(-MOST_PASSING);
  }

  /** For what the application or a hook has said. */
  mask(text: string): string {
    return this.#mask(text, true);
  }

  /** For a result. It has our own words too, and a short secret may be one of those. */
  masked<T>(tree: T): T {
    return mapLeaves(tree, (leaf) => (typeof leaf === "string" ? this.#mask(leaf, false) : leaf)) as T;
  }

  #mask(text: string, withShort: boolean): string {
    this.#sorted ??= [...this.#lasting].sort((a, b) => b.length - a.length);
    const masked = [...this.#passing, ...this.#sorted]
      .filter((secret) => withShort || !isShort(secret))
      .reduce(maskSecret, text);
    return [CREDENTIAL, QUERY_SECRET, ...this.#keys, NAMED_SECRET].reduce(
      (all, pattern) => all.replace(pattern, `$1${MASK}`),
      masked,
    );
  }
}
