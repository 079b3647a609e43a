import chalk from "chalk";
import { loadSigning } from "../../gateways/list.ts";
import { requireGatewayName, verifyCapture } from "../../harness/capture/verify.ts";
import { MARKS } from "../../harness/report/marks.ts";
import { badInput } from "../../shared/errors.ts";
import { counted } from "../../shared/text.ts";
import { EXIT } from "../exit-codes.ts";
import { type CaptureFlags, captureAt, timeFlag, urlFlag } from "../flags/capture.ts";
import { print } from "../output/print.ts";

interface VerifyFlags extends CaptureFlags {
  secret?: string[];
  at?: string;
  url?: string;
}

const SHOWN_AT_EACH_END = 1000;
const PICTURES: Record<string, string> = { "\n": "␊", "\r": "␍", "\t": "␉", " ": "␠" };

function visible(text: string): string {
  const cut = text.length - 2 * SHOWN_AT_EACH_END;
  const shown =
    cut > 0
      ? `${text.slice(0, SHOWN_AT_EACH_END)}… (${counted(cut, "more character")}) …${text.slice(-SHOWN_AT_EACH_END)}`
      : text;
  return shown.replace(
    /^ | $|(?! )[\p{C}\p{Z}]/gu,
    (each) => PICTURES[each] ?? `<U+${each.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}

export async function verify(path: string | undefined, flags: VerifyFlags): Promise<void> {
  const secrets = flags.secret ?? [process.env.HOOKLADDER_SECRET ?? ""];
  if (secrets.includes(""))
    throw badInput(
      "Give the secret that your handler verifies with, as --secret or HOOKLADDER_SECRET. It can't be empty.",
    );
  const at = await timeFlag(flags.at);
  const capture = await captureAt(path, flags);
  if (flags.url !== undefined) capture.url = await urlFlag("--url", flags.url);
  const gateway = await loadSigning(await requireGatewayName(capture, flags.gateway));
  const result = verifyCapture(gateway, capture, { secrets, at });
  const { formula, place } = gateway.signer.traits;
  print(flags, result, () => [
    `${result.ok ? MARKS.pass : MARKS.fail} ${chalk.bold(result.cause ?? gateway.title)}  ${result.detail}`,
    `  Scheme  ${gateway.title}: ${formula ?? "the secret itself"}, in ${place}`,
    ...(result.signed === null ? [] : [`  Signed  ${visible(result.signed)}`]),
  ]);
  process.exitCode = result.ok ? EXIT.fine : EXIT.checkFailed;
}
