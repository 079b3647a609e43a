import { HookladderError } from "../../shared/errors.ts";
import { formatSpan } from "../../shared/time.ts";
import { actionOf, perform } from "./actions.ts";
import { noteArrivals } from "./arrivals.ts";
import { judgeEffects } from "./expect-effects.ts";
import { judgeLog } from "./expect-log.ts";
import type { CheckResult, Judgement } from "./result.ts";
import type { Expectation, Step } from "./schema.ts";
import type { Stage } from "./stage.ts";

type Titled = Omit<CheckResult, "line">;

const isRefusal = (error: unknown): error is HookladderError =>
  error instanceof HookladderError && error.status >= 400 && error.status < 500;

function titleOf({ endpoint, payment, event, mode, ...asserted }: Expectation): string {
  const subject = [endpoint, payment, event, mode].filter(Boolean).join(", ") || "every delivery";
  const claims = Object.entries(asserted).map(([key, value]) => {
    if (key === "delivered_after") return `${key} ${formatSpan(Number(value))}`;
    return `${key} ${value instanceof Object ? Object.values(value).join(" ") : value}`;
  });
  return `${subject}: ${claims.join(", ")}`;
}

/** Effects are checks of their own, so that skipping them hides nothing that the log did show. */
async function judge(stage: Stage, expectation: Expectation): Promise<Titled[]> {
  const { effects, forwarded, ...onLog } = expectation;
  const { endpoint, payment, event, mode, ...logClaims } = onLog;
  const selection = { endpoint, payment, event, mode };
  const selected = await stage.select(selection);
  const results: Titled[] = [];
  if (Object.keys(logClaims).length > 0)
    results.push({ title: titleOf(onLog), ...(await judgeLog(stage, selected, onLog)) });
  for (const [key, expected] of [
    ["effects", effects],
    ["forwarded", forwarded],
  ] as const) {
    if (expected === undefined) continue;
    results.push({
      title: titleOf({ ...selection, [key]: expected }),
      ...(await judgeEffects(stage, selected, key, expected)),
    });
  }
  return results;
}

function judgeRefusal(expected: string | undefined, refusal: HookladderError | undefined): Judgement {
  if (refusal?.code === expected) return { verdict: "pass" };
  const happened = refusal ? `It was refused with ${refusal.code}: ${refusal.message}` : "It was accepted.";
  const message = expected ? `${happened} Expected the refusal ${expected}.` : happened;
  return { verdict: "fail", message, expected: expected ?? "accepted", actual: refusal?.code ?? "accepted" };
}

async function playStep(stage: Stage, step: Step, index: number): Promise<Titled[]> {
  const name = actionOf(step);
  if (name === "expect") return judge(stage, step.expect as Expectation);
  let refusal: HookladderError | undefined;
  await perform(stage, name, step).catch((error) => {
    if (!isRefusal(error)) throw error;
    refusal = error;
  });
  await stage.quiesce();
  await noteArrivals(stage, index);
  if (!step.refused && !refusal) return [];
  return [
    { title: step.refused ? `${name} is refused with ${step.refused}` : name, ...judgeRefusal(step.refused, refusal) },
  ];
}

/** Plays the steps in order. A failed expectation doesn't stop them; a step that didn't do as written does. */
export async function playSteps(stage: Stage): Promise<CheckResult[]> {
  const { steps, file } = stage.scenario;
  const checks: CheckResult[] = [];
  let stoppedAt: number | undefined;
  for (const [index, step] of steps.entries()) {
    const line = file.lineOf(["steps", index]);
    const title = step.expect ? titleOf(step.expect) : actionOf(step);
    if (stoppedAt !== undefined) {
      if (step.expect ?? step.refused)
        checks.push({ line, title, verdict: "skip", message: `The scenario stopped at line ${stoppedAt}.` });
      continue;
    }
    const results = await playStep(stage, step, index).catch((error): Titled[] => {
      if (!(error instanceof HookladderError)) throw error;
      return [{ title, verdict: "error", message: error.message }];
    });
    checks.push(...results.map((result) => ({ line, ...result })));
    if (results.some(({ verdict }) => verdict === "error" || (verdict === "fail" && !step.expect))) stoppedAt = line;
  }
  return checks.length > 0
    ? checks
    : [{ line: 1, title: "expectations", verdict: "skip", message: "The scenario has none, so it shows nothing." }];
}
