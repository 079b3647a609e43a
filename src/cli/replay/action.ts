import * as z from "zod";
import { loadGateway } from "../../gateways/list.ts";
import { replayCapture, replayTransport } from "../../harness/capture/replay.ts";
import { gatewayNameOf, requireGatewayName } from "../../harness/capture/verify.ts";
import { requireLocal } from "../../harness/network/locality.ts";
import { MARKS } from "../../harness/report/marks.ts";
import { options } from "../../shared/config/options.ts";
import { cannotRun } from "../../shared/errors.ts";
import { parseCount } from "../../shared/input/amount.ts";
import * as field from "../../shared/input/fields.ts";
import { gatewayFields } from "../../shared/input/gateway-fields.ts";
import { LIMITS } from "../../shared/limits.ts";
import { counted } from "../../shared/text.ts";
import { EXIT } from "../exit-codes.ts";
import { type CaptureFlags, captureAt } from "../flags/capture.ts";
import { checked, checkedFlags } from "../flags/server.ts";
import { print } from "../output/print.ts";

interface ReplayFlags extends CaptureFlags {
  to: string;
  secret?: string;
  copies?: string;
  deadline?: string;
  allowRemote?: boolean;
}

const replayFlags = z.object({
  to: field.endpointUrl,
  copies: field.orText(parseCount, z.int().min(1).max(LIMITS.duplicateCopies)).default(1),
  deadline: options.shape.deadline,
});

export async function replay(path: string | undefined, flags: ReplayFlags): Promise<void> {
  const { to: url, copies, deadline } = checkedFlags(replayFlags, flags);
  const capture = await captureAt(path, flags);
  const needsGateway = flags.secret !== undefined || flags.gateway !== undefined;
  const name = needsGateway ? await requireGatewayName(capture, flags.gateway) : await gatewayNameOf(capture);
  const gateway = name === undefined ? undefined : await loadGateway(name);
  const secret =
    flags.secret === undefined ? undefined : checked("--secret", gatewayFields(gateway).secret, flags.secret);
  if (!flags.allowRemote) await requireLocal(url);
  const transport = replayTransport(gateway, { deadline, allowRemote: flags.allowRemote });
  const replayed = await replayCapture(gateway, capture, { url, secret, copies, transport });
  if (replayed.every(({ isUnreachable }) => isUnreachable))
    throw cannotRun("handler_unreachable", replayed[0]?.answer ?? "");

  const answers = replayed.map(({ isUnreachable, ...answer }) => answer);
  const ok = answers.some(({ acknowledged }) => acknowledged);
  const mayBeStale = !ok && secret === undefined && gateway?.signer.traits.signsTimestamp;
  print(flags, { ok, gateway: gateway?.name ?? null, signed_afresh: secret !== undefined, answers }, () => [
    `${ok ? MARKS.pass : MARKS.fail} The handler ${ok ? "acknowledged" : "didn't acknowledge"} it.`,
    `  Sent    ${counted(copies, "copy", "copies")} of the capture, ${secret === undefined ? "with its own signature" : "signed afresh"}`,
    ...answers.map(({ answer }) => `  Got     ${answer}`),
    ...(mayBeStale ? ["  Its timestamp may be too old by now. With --secret it is signed afresh."] : []),
  ]);
  process.exitCode = ok ? EXIT.fine : EXIT.checkFailed;
}
