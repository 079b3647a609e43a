import { USER_AGENT } from "../../shared/package-info.ts";
import { SECOND_MS } from "../../shared/time.ts";
import { type Forging, type SignableEvent, type Signed, type SignedRequest, type SignParams, sign } from "./request.ts";
import { type SigningRules, type SigningTraits, traitsOf } from "./rules.ts";
import { newSecretFor, secretProblemFor } from "./scheme.ts";
import { type Examination, examine, readSignature, refusalOfRequest, valuesIn } from "./verify.ts";

export interface Signer {
  traits: SigningTraits;
  newSecret(): string;
  secretProblem(secret: string): string | undefined;
  sign(event: SignableEvent, params: SignParams, forging?: Forging): Signed;
  /** The reason why a sound handler with the first of `secrets` would refuse the request, if there is one. */
  refusal(request: SignedRequest, params: SignParams): string | undefined;
  examine(request: SignedRequest, secret: string, url: string): Examination;
  /** The digests that a request carries. */
  digestsIn(request: SignedRequest): string[];
  /** The event that a request was made from, as far as it says. */
  eventIn(request: SignedRequest): SignableEvent;
  /** The context of an event that is known only by its body. */
  contextIn(body: string): string;
  /** The signer that a handler which has misread the rules would expect. */
  varied(change: (rules: SigningRules) => Partial<SigningRules>): Signer;
  /** How many secrets signed it. */
  countSignatures(request: SignedRequest): number;
}

export function createSigner(given: SigningRules): Signer {
  const isGiven = (name: string) => given.headers.some(([each]) => each.toLowerCase() === name.toLowerCase());
  const usual: SigningRules["headers"] = [
    ["Content-Type", [given.format.contentType]],
    ["User-Agent", [USER_AGENT]],
  ];
  const rules = { ...given, headers: [...usual.filter(([name]) => !isGiven(name)), ...given.headers] };
  return {
    traits: traitsOf(rules),
    newSecret: () => newSecretFor(rules.scheme),
    secretProblem: (secret) => secretProblemFor(rules.scheme, secret),
    sign: (event, params, forging) => sign(rules, event, params, forging),
    refusal: (request, params) => refusalOfRequest(rules, request, params),
    examine: (request, secret, url) => examine(rules, request, secret, url),
    digestsIn: (request) => readSignature(rules, request).digests,
    eventIn(request) {
      const values = valuesIn(rules, request);
      return { id: values.id ?? "", body: request.body, context: JSON.stringify(values) };
    },
    contextIn: (body) => JSON.stringify(valuesIn(rules, { headers: {}, body })),
    varied: (change) => createSigner({ ...given, ...change(given) }),
    countSignatures: (request) => readSignature(rules, request).digests.length,
  };
}

/** Dates a request `seconds` back, but never so far that a sound handler could find it stale. */
export const backdatedMs = ({ traits }: Signer, timeMs: number, seconds: number) =>
  timeMs - Math.min(seconds * SECOND_MS, (traits.tolerance.behindMs ?? Infinity) / 2);
