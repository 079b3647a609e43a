// Single changes to a genuine request. The one that makes a handler take it names what the handler has wrong.

import type { Gateway } from "../../../gateways/gateway.ts";
import { gatewayNames, loadGateway } from "../../../gateways/list.ts";
import { type OtherKey, otherKeys, type SecretMistake } from "../../../gateways/signing/mistakes.ts";
import { HMAC_OF_BODY } from "../../../gateways/signing/scheme.ts";
import type { Signer } from "../../../gateways/signing/signer.ts";
import { parseTarget } from "../../../shared/target.ts";
import { excerpt } from "../../../shared/text.ts";
import { formatSpan, HOUR_MS, MINUTE_MS } from "../../../shared/time.ts";
import type { Handler } from "../../app/handlers.ts";
import { settingName } from "../../app/settings.ts";
import type { TestContext } from "../../run/context.ts";
import type { Reply } from "../../verdict/reply.ts";

export interface Experiment {
  change: Partial<Handler>;
  cause: string;
  /** A handler may answer 2xx to this just because it ignores it, so only an effect shows that it worked. */
  mayBeIgnored?: boolean;
  /** One of many that are each a guess at a number. They are cheap only when an answer tells. */
  isSweep?: boolean;
  isAboutTime?: boolean;
  /** The change is no fault: a handler may as well go by this. */
  isSound?: boolean;
}

export const PARSED_FIRST =
  "A JSON parser has taken the body before the signature is checked. Give this route the raw bytes, as express.raw() does when it comes before express.json().";

function pathExperiments({ url }: Handler, { location }: Reply): Experiment[] {
  const { origin, path } = parseTarget(url);
  const withPath = (other: string) => url.replace(/(?<=\/\/[^/?]+)[/?].*|$/, () => other);
  const slashed = path.replace(/\/?(?=\?|$)/, (slash) => (slash ? "" : "/"));
  const redirected = location && URL.canParse(location, origin) ? new URL(location, origin + path) : undefined;
  const what = /\/(?:\?|$)/.test(path) ? "has a trailing slash too many" : "lacks a trailing slash";
  return [
    ...(slashed.startsWith("/")
      ? [{ change: { url: withPath(slashed) }, cause: `It works at ${slashed}, so the URL ${what}.` }]
      : []),
    ...(redirected?.origin === origin
      ? [
          {
            change: { url: withPath(redirected.pathname + redirected.search) },
            mayBeIgnored: true,
            cause: `It redirects to ${excerpt(redirected.pathname)}, which works. A gateway follows no redirect, so give it that URL.`,
          },
        ]
      : []),
  ];
}

function secretExperiments({ secret }: Handler, gateway: Gateway): Experiment[] {
  const causes: Record<SecretMistake, (other: OtherKey) => string> = {
    secret_whitespace: ({ how, isOurs }) =>
      isOurs
        ? `The secret that you gave has a stray character, ${how.replace("without ", "")}, and it works without.`
        : `The handler's copy of the secret has ${how.replace("with ", "")}. Trim it where it is read.`,
    secret_prefix: ({ how, isOurs }) =>
      isOurs
        ? `The secret that you gave works ${how}.`
        : "The handler cuts the prefix off the secret. The whole secret is the key.",
    key_encoding: ({ how }) =>
      `The handler's key is the secret ${how}. ${gateway.title} takes it as ${gateway.signer.traits.key}.`,
  };
  const experiments = otherKeys(gateway.signer, secret).map((other) => ({
    change:
      other.cause === "key_encoding" ? { gateway: { ...gateway, signer: other.signer } } : { secret: other.secret },
    cause: causes[other.cause](other),
  }));
  return [
    {
      change: { secret: "" },
      cause: "It accepts a signature made with an empty key, so its secret isn't set, and anyone can forge a payment.",
    },
    ...experiments,
  ];
}

function schemeExperiments(gateway: Gateway): Experiment[] {
  const { signer, title } = gateway;
  const { formula, place, deprecatedHeader, signsTimestamp, coversRawBody } = signer.traits;
  const varied = (cause: string, change: Parameters<Signer["varied"]>[0]) => ({
    cause,
    change: { gateway: { ...gateway, signer: signer.varied(change) } },
  });
  const { content, value, entry } = HMAC_OF_BODY;
  const bodyAlone = `It signs the body alone, without the timestamp in front ("t."). ${place} holds the ${formula}.`;
  return [
    ...(signsTimestamp && coversRawBody
      ? [
          varied(bodyAlone, ({ scheme }) => ({ scheme: { ...scheme, content } })),
          varied(`${bodyAlone} It also takes the whole header for the digest.`, ({ scheme }) => ({
            scheme: { ...scheme, content, value, entry, separator: undefined },
          })),
        ]
      : []),
    ...(signsTimestamp
      ? [
          {
            ...varied(`It takes the timestamp for milliseconds, and ${title} doesn't send those.`, () => ({
              timestampFormat: "milliseconds",
            })),
            isAboutTime: true,
          },
        ]
      : []),
    ...(deprecatedHeader
      ? [
          varied(`It looks for the signature of ${place} in the legacy header, ${deprecatedHeader}.`, ({ scheme }) => ({
            scheme: { ...scheme, headers: [deprecatedHeader] },
            deprecated: undefined,
          })),
        ]
      : []),
    ...(formula
      ? [
          varied("It expects the digest in the other of hex and base64.", ({ scheme }) => ({
            scheme: { ...scheme, encoding: scheme.encoding === "hex" ? "base64" : "hex" },
          })),
        ]
      : []),
  ];
}

export const skewed = (skewMs: number) => ({
  change: { skewMs },
  isAboutTime: true,
  cause: `The handler's clock is about ${formatSpan(Math.round(Math.abs(skewMs) / MINUTE_MS) * MINUTE_MS || Math.abs(skewMs))} ${skewMs < 0 ? "behind" : "ahead of"} this machine's: a request dated so is accepted.`,
});

function clockExperiments({ signer }: Gateway, { headers }: Reply): Experiment[] {
  const { behindMs } = signer.traits.tolerance;
  if (behindMs === null) return [];
  const byDate = Date.parse(String(headers?.date)) - Date.now();
  // A clock that has drifted, and then one that is set to another zone's time.
  const drifts = Array.from({ length: 12 }, (_, step) => (step + 1) * behindMs);
  const zones = Array.from({ length: 14 }, (_, hour) => (hour + 1) * HOUR_MS);
  const sweep = [...drifts, ...zones].flatMap((ms) => [-ms, ms]).map((ms) => ({ ...skewed(ms), isSweep: true }));
  return Math.abs(byDate) > behindMs / 2 ? [skewed(byDate), ...sweep] : sweep;
}

async function gatewayExperiments({ secret }: Handler, gateway: Gateway): Promise<Experiment[]> {
  const others = await Promise.all(
    gatewayNames()
      .filter((name) => name !== gateway.name)
      .map((name) => loadGateway(name)),
  );
  return (
    others
      // A token would put the secret itself on the wire.
      .filter(({ signer }) => signer.traits.formula && !signer.secretProblem(secret))
      .flatMap((other) => [
        {
          change: { gateway: other },
          cause: `It takes the requests of ${other.title}, not those of ${gateway.title}. Give --gateway ${other.name}.`,
        },
        {
          change: { gateway: { ...gateway, signer: other.signer } },
          cause: `It verifies ${other.signer.traits.place}, as ${other.title} signs, which ${gateway.title} never sends. See --gateway.`,
        },
      ])
      .map((experiment) => ({ ...experiment, mayBeIgnored: true }))
  );
}

/** The gateway's other ways to tell of a payment. */
export const formExperiments = ({ testing }: Gateway): Experiment[] => [
  ...(testing.alternatives?.() ?? []).map((other) => ({
    change: { gateway: other },
    cause: `It goes by ${other.model.outcomeTypes.succeeded}, so that was sent.`,
    mayBeIgnored: true,
    isSound: true,
  })),
  ...(testing.otherForms?.() ?? []).map(({ gateway, cause }) => ({ change: { gateway }, cause, mayBeIgnored: true })),
];

/** What a JavaScript handler signs when a parser has taken the body first. */
function parsedBodyExperiments(gateway: Gateway): Experiment[] {
  const { signer } = gateway;
  const sign: Signer["sign"] = (event, params, forging) =>
    signer.sign(event, params, { ...forging, signedAs: { ...event, body: String({}) } });
  return signer.traits.coversRawBody
    ? [{ change: { gateway: { ...gateway, signer: { ...signer, sign } } }, cause: PARSED_FIRST }]
    : [];
}

export async function experimentsFor(context: TestContext, handler: Handler, answer: Reply): Promise<Experiment[]> {
  const { gateway } = context;
  const mode = handler.mode === "test" ? "live" : "test";
  return [
    ...formExperiments(gateway),
    ...pathExperiments(handler, answer),
    ...(gateway.testing.misreadings ?? []).map(({ cause, signer }) => ({
      cause,
      change: { gateway: { ...gateway, signer } },
    })),
    ...secretExperiments(handler, gateway),
    ...schemeExperiments(gateway),
    ...parsedBodyExperiments(gateway),
    ...clockExperiments(gateway, answer),
    ...(await gatewayExperiments(handler, gateway)),
    {
      change: { mode },
      mayBeIgnored: true,
      cause: `It takes ${mode} events, and this one was ${handler.mode}. If it is a ${mode} application, say so with ${settingName(context.settings, "mode")}.`,
    },
  ];
}
