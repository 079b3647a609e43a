import type { Signing } from "../../gateways/gateway.ts";
import { gatewayNames, loadSigning } from "../../gateways/list.ts";
import { otherKeys, type SecretMistake } from "../../gateways/signing/mistakes.ts";
import type { SignedRequest } from "../../gateways/signing/request.ts";
import { isTooFarOff } from "../../gateways/signing/verify.ts";
import { badInput } from "../../shared/errors.ts";
import { maskSecret } from "../../shared/mask.ts";
import { formatSpan } from "../../shared/time.ts";
import { type OtherBody, otherBodies } from "./bodies.ts";
import { type Capture, truncationOf } from "./capture.ts";

export type VerifyCause = SecretMistake | OtherBody["cause"] | "stale" | "no_match";

/** It is also what `--json` prints. */
export interface VerifyResult {
  ok: boolean;
  gateway: string;
  /** Null when it verifies as captured. */
  cause: VerifyCause | null;
  detail: string;
  /** What the signature is made of, in the capture as it is. Secrets are masked, and a token gives null. */
  signed: string | null;
}

export interface Verifying {
  secrets: string[];
  /** When the handler got it. */
  at?: number;
}

const ADVICE: Record<Exclude<VerifyCause, "stale" | "no_match">, string> = {
  body_whitespace:
    "Something added or trimmed white space. If that wasn't the editor or the tool that saved this capture, verify the request's raw bytes, untouched.",
  body_reserialised:
    "So it was decoded and written again on the way. If your handler does that before it verifies, give it the request's raw bytes.",
  secret_whitespace:
    "Look at how the secret is stored: a .env file, an echo or a paste often adds such a character. Trim it where it is read.",
  secret_prefix:
    "Give your handler the whole secret, just as the gateway shows it, and use it as the gateway's own library does.",
  key_encoding:
    "The sender and your handler have to make the same bytes of the secret. Check that this is the right gateway.",
};

const asRequest = ({ headers, body }: Capture): SignedRequest => ({ headers, body: body.toString() });

/** The first gateway whose signature the capture carries. Each is loaded only if those before it weren't the one. */
export async function gatewayNameOf(capture: Capture): Promise<string | undefined> {
  for (const name of gatewayNames()) {
    const { signer } = await loadSigning(name);
    if (signer.digestsIn(asRequest(capture)).length > 0) return name;
  }
  return undefined;
}

export async function requireGatewayName(capture: Capture, given: string | undefined): Promise<string> {
  const name = given ?? (await gatewayNameOf(capture));
  if (name !== undefined) return name;
  throw badInput(
    truncationOf(capture) ??
      `The capture has no signature of ${gatewayNames().join(", ")}. Name its gateway or its profile with --gateway.`,
    "unknown_gateway",
  );
}

function judge({ signer, title }: Signing, capture: Capture, { secrets, at }: Verifying): [VerifyCause | null, string] {
  const request = asRequest(capture);
  const { place, tolerance, coversRawBody, formula } = signer.traits;
  const truncation = truncationOf(capture);
  if (signer.digestsIn(request).length === 0)
    return [
      "no_match",
      truncation ?? `It has no signature in ${place}, where ${title} puts it. A proxy may have dropped or changed it.`,
    ];
  const nameOf = (secret: string) =>
    secrets.length > 1 ? `secret number ${secrets.indexOf(secret) + 1}` : "the secret";
  const usable = secrets.filter((secret) => !signer.secretProblem(secret));
  const secretFor = (body: string) =>
    usable.find((secret) => signer.examine({ ...request, body }, secret, capture.url).matches);

  const right = secretFor(request.body);
  if (right !== undefined) {
    const ageMs = at === undefined ? 0 : at - signer.examine(request, right, capture.url).signedAt;
    if (at !== undefined && isTooFarOff(tolerance, ageMs)) {
      const [when, allowed] = ageMs < 0 ? ["after", tolerance.aheadMs] : ["before", tolerance.behindMs];
      return [
        "stale",
        `The signature matches, but it is dated ${formatSpan(Math.abs(ageMs) || 0)} ${when} that time, and ${formatSpan(allowed ?? 0)} is allowed. Check the handler's clock, and verify when a request arrives, not when a queue gets to it.`,
      ];
    }
    const uncovered = coversRawBody
      ? ""
      : formula
        ? " The signature covers only the fields below."
        : " A token says who sent it, and nothing about the body.";
    const unjudged =
      at === undefined && tolerance.behindMs !== null ? " Its age wasn't judged; give --at for that." : "";
    return [null, `It verifies with ${nameOf(right)}.${uncovered}${unjudged}${truncation ? ` ${truncation}` : ""}`];
  }
  for (const secret of secrets) {
    const other = otherKeys(signer, secret).find(
      (each) => each.signer.examine(request, each.secret, capture.url).matches,
    );
    if (other) return [other.cause, `It verifies with ${nameOf(secret)} ${other.how}. ${ADVICE[other.cause]}`];
  }
  for (const { cause, body, how } of formula ? otherBodies(capture.body) : []) {
    if (secretFor(body) !== undefined) return [cause, `It verifies ${how}. ${ADVICE[cause]}`];
  }
  if (truncation) return ["no_match", `${truncation} Capture it again, whole.`];
  const curly = /[‘’“”]/.test(request.body)
    ? " The body has curly quotes, which an editor or a chat may have made."
    : "";
  const problem = usable.length === 0 ? ` A secret of ${title} ${signer.secretProblem(secrets[0] ?? "")}.` : "";
  const short = capture.shortfall ? ` The body may be truncated: ${capture.shortfall}.` : "";
  return [
    "no_match",
    `No single change makes it verify.${problem}${short}${curly} The secret may be another endpoint's, the other mode's, or one from before a rotation${coversRawBody ? ", or the body may have been edited" : formula ? ', or a signed field may have been rewritten, as when "10000.00" becomes 10000' : ""}.`,
  ];
}

export function verifyCapture(gateway: Signing, capture: Capture, verifying: Verifying): VerifyResult {
  const [cause, detail] = judge(gateway, capture, verifying);
  const { signed } = gateway.signer.examine(asRequest(capture), "", capture.url);
  const masked = signed && verifying.secrets.flatMap((secret) => [secret, secret.trim()]).reduce(maskSecret, signed);
  return { ok: cause === null, gateway: gateway.name, cause, detail, signed: masked };
}
