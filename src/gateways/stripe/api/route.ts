// The one mechanism under every call: its parameters, its transaction, its idempotency, its version and its `expand`.

import type { FastifyInstance, FastifyRequest } from "fastify";
import * as z from "zod";
import { basicKeyOf, bearerOf } from "../../../shared/credentials.ts";
import { badInput, HookladderError } from "../../../shared/errors.ts";
import type { Idempotency } from "../../../shared/objects.ts";
import type { Tree } from "../../../shared/paths.ts";
import { excerpt } from "../../../shared/text.ts";
import type { Mode } from "../../../shared/vocabulary.ts";
import type { ApiHost } from "../../api-host.ts";
import { type ById, modeOfPrefixed } from "../../api-parts.ts";
import { ignoredFinder } from "../../ignored.ts";
import { Books, commandOf } from "../billing/books.ts";
import type { AnyRecord } from "../billing/records.ts";
import { viewOf } from "../billing/views/all.ts";
import { IGNORED, KEY_LIFE_MS, KEY_PREFIXES } from "../calls.ts";
import { errorOf } from "../errors.ts";
import type { StripeOptions } from "../options.ts";
import { apiVersion } from "../versions.ts";
import { deletedView, expand } from "./expand.ts";
import { listOf, parseForm, readParams, reportedIn } from "./params.ts";

/** A refusal that is returned, not thrown, keeps what the call did first: a payment that is declined has still been tried. */
export type Shown = AnyRecord | Tree | HookladderError;

export interface Call<Params> {
  id: string;
  params: Params;
  version: string;
  mode: Mode;
  idempotency: Idempotency | undefined;
  host: ApiHost;
  /** The state of things now, for reading. */
  read(): Books;
  /** One transaction. A key that is known gives its first answer. */
  run<Answer>(work: (books: Books) => Answer): Promise<Answer>;
  /** As the caller asked to see it. */
  show(books: Books, shown: Shown): Answer;
  /** Parameters that the handler didn't read, and that could matter. */
  ignored: string[];
}

export interface Answer {
  status: number;
  body: object;
}

export interface Route {
  line: `${"GET" | "POST" | "DELETE"} /${string}`;
  /** Without one, the handler gets the form as it is, and what it ignores is found by `IGNORED`. */
  schema: z.ZodType | undefined;
  answer(call: Call<never>): Answer | Promise<Answer>;
}

/** A call that takes more than one transaction. */
export const longRoute = <Params = Tree>(
  line: Route["line"],
  schema: z.ZodType<Params> | undefined,
  answer: (call: Call<Params>) => Answer | Promise<Answer>,
): Route => ({ line, schema, answer });

export const route = <Params>(
  line: Route["line"],
  schema: z.ZodType<Params>,
  handle: (books: Books, params: Params, call: Call<Params>) => Shown,
): Route =>
  longRoute(line, schema, (call) => {
    const work = (books: Books) => call.show(books, handle(books, call.params, call));
    return line.startsWith("GET") ? work(call.read()) : call.run(work);
  });

const LONGEST_KEY = 255;

const expansion = z.object({ expand: listOf(z.string().max(200)).default([]) });
const ignoredIn = ignoredFinder(IGNORED);

export const modeOf = ({ headers }: FastifyRequest, { token }: ApiHost) =>
  modeOfPrefixed(bearerOf(headers) || basicKeyOf(headers), KEY_PREFIXES, token);

function versionOf({ headers }: FastifyRequest, { api_version }: StripeOptions): string {
  // Betas follow after a semicolon.
  const given = headers["stripe-version"]?.toString().split(";")[0]?.trim() || api_version;
  if (!apiVersion.safeParse(given).success)
    throw badInput(`Invalid Stripe API version: ${excerpt(given)}`, "validation_failed");
  return given;
}

function callOf(request: FastifyRequest<ById>, host: ApiHost, schema: Route["schema"]): Call<unknown> {
  const { method, url, headers, body } = request;
  const options = host.options as StripeOptions;
  const [mode, version] = [modeOf(request, host), versionOf(request, options)];
  const whole = { ...parseForm(url.split("?")[1] ?? ""), ...(body as Tree | undefined) };
  const { expand: _, ...given } = whole;
  const paths = readParams(expansion, whole).expand;
  const key = method === "POST" && headers["idempotency-key"]?.toString();
  if (key && key.length > LONGEST_KEY)
    throw badInput(`An Idempotency-Key may have at most ${LONGEST_KEY} characters.`, "validation_failed");
  const idempotency = key ? { mode, key, request: [url, body ?? null], lifeMs: KEY_LIFE_MS } : undefined;
  const ignored = [
    ...ignoredIn({ body: schema ? {} : given, query: {}, headers }),
    ...(schema ? reportedIn(given) : []),
  ];
  return {
    id: request.params.id,
    params: schema ? readParams(schema, given) : given,
    version,
    mode,
    idempotency,
    host,
    ignored,
    read: () => new Books(host.state, options, mode, host.now()),
    run: (work) => host.run(commandOf(options, mode, work), idempotency),
    show(books, shown) {
      if (shown instanceof HookladderError) {
        const [status, body] = errorOf(shown);
        return { status, body };
      }
      const record = "kind" in shown ? (shown as AnyRecord) : undefined;
      const plain = record && (record.deleted ? deletedView(record) : viewOf(books, record, version));
      const expanded = expand(books, version, plain ?? (shown as Tree), paths);
      ignored.push(...expanded.ignored);
      return { status: 200, body: expanded.view };
    },
  };
}

export function mountRoutes(app: FastifyInstance, host: ApiHost, routes: Route[]): void {
  for (const { line, schema, answer } of routes) {
    const [method, url] = line.split(" ") as ["GET", string];
    app.route<ById>({
      method,
      url,
      async handler(request, reply) {
        const call = callOf(request, host, schema);
        const { status, body } = await answer(call as Call<never>);
        host.noteIgnored(request, [...new Set(call.ignored)]);
        return reply.code(status).header("Stripe-Version", call.version).send(body);
      },
    });
  }
}
