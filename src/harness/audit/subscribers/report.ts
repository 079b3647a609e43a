// From a check's outcomes to its verdict.

import { counted } from "../../../shared/text.ts";
import type { Lessons } from "../../run/subscribers/learn.ts";
import type { Letter } from "../../run/subscribers/mailbox.ts";
import { historyLines, type Outcome, told } from "../../run/subscribers/trials.ts";
import type { CheckReport, Finding } from "../../verdict/record.ts";
import { describeAnswer } from "../../verdict/reply.ts";
import type { CheckTrial, Found, SubscriberCheck } from "./check.ts";
import type { ShapeCause } from "./shape.ts";

export type Played = Outcome & CheckTrial;

const SHOWN_HISTORIES = 2;

const isRepeated = ({ history }: Outcome) => history.some((move) => move.do === "again");
const GIVEN_AGAIN = {
  consequence: "An event that comes twice gives a period's worth twice.",
  fix: "Give a period's effects once: store them under the invoice's id, with a unique key.",
};

function refusals(outcomes: Played[]): Found[] {
  const isError = ({ sent }: Letter) => (sent?.answer.status ?? 500) >= 500;
  const outcome = outcomes.find(
    ({ subscriber, isUnjudged }) => !isUnjudged && subscriber.mailbox.neverTaken.some(isError),
  );
  const types = [...new Set(outcome?.subscriber.mailbox.neverTaken.filter(isError).map(({ event }) => event.type))];
  if (!outcome) return [];
  return [
    {
      verdict: "warn",
      kind: "other",
      outcome,
      refused: types[0],
      what: `${told(outcome)} It failed at every try of ${types.join(" and ")}.`,
      consequence: "The gateway retries such an event for days, and may then disable the endpoint.",
      fix: "Mend the error. If the event is of no use, answer 2xx.",
    },
  ];
}

/** Failures first. */
export function findingsIn(check: SubscriberCheck, outcomes: Played[], lessons: Lessons): Found[] {
  const flawed = outcomes.flatMap((outcome): Found[] =>
    outcome.flaw && !outcome.isUnjudged
      ? [
          {
            verdict: "fail",
            kind: outcome.flaw.kind,
            outcome,
            what: told(outcome),
            ...(outcome.flaw.kind === "too-many" && isRepeated(outcome) && GIVEN_AGAIN),
          },
        ]
      : [],
  );
  const all = [...flawed, ...(check.find?.(outcomes, lessons) ?? [])];
  return all.length > 0
    ? all.toSorted((a, b) => Number(a.verdict === "warn") - Number(b.verdict === "warn"))
    : refusals(outcomes);
}

/** The first request that it refused. What it logs can be told apart only for the first signup and in a fault. */
function requestsIn({ subscriber, history }: Outcome, isAlone: boolean): Finding[] {
  const hasOwnLog = isAlone || history.some(({ inFault }) => inFault);
  const letters = subscriber.mailbox.sent.filter(({ wasInFault }) => isAlone || !hasOwnLog || wasInFault);
  return letters
    .flatMap(({ event, tampering, sent }) => {
      const logged = (hasOwnLog && sent?.logged?.()) || [];
      const isTelling =
        sent && (!sent.answer.acknowledged || tampering || logged.some((line) => /error|exception|fail/i.test(line)));
      return isTelling
        ? [{ sent: tampering?.label ?? event.type, request: sent.request, answer: describeAnswer(sent.answer), logged }]
        : [];
    })
    .slice(0, 1);
}

export function flaggedReport(
  check: SubscriberCheck,
  found: [Found, ...Found[]],
  more: { command: string; pilot: Outcome; root?: string; shape?: ShapeCause },
): CheckReport {
  const [{ verdict, kind, outcome, consequence = check.consequence, fix = check.fix }] = found;
  const { command, pilot, root, shape } = more;
  const sentences = [...new Set(found.filter((each) => each.verdict === verdict).map(({ what }) => what))];
  const left = sentences.length - SHOWN_HISTORIES;
  const [first = "", ...others] = sentences.slice(0, SHOWN_HISTORIES);
  const advice = shape?.fix ?? fix;
  return {
    id: check.id,
    // What the other shape mends is a fault for certain.
    verdict: shape ? "fail" : verdict,
    harm: kind === "other" ? undefined : kind,
    detail: [
      [first, shape?.what].filter(Boolean).join(" "),
      ...others.map((other) => `Another subscriber: ${other}`),
      ...(left > 0 ? [`And ${counted(left, "more subscriber")}.`] : []),
    ].join("\n"),
    findings: requestsIn(outcome, outcome === pilot),
    history: historyLines(outcome),
    consequence,
    weight: check.weight,
    fix: root ? `Fix ${root} first, as this probably follows from it. If it remains: ${advice}` : advice,
    repeat: `${command} --only ${check.id}`,
    follows_from: root,
  };
}

/** Why a check without a finding still hasn't seen what it is about. */
export function whyUnseen(outcomes: Played[], { trials }: Lessons): string | undefined {
  if (trials.cohorts.isStuck) return "A later plain signup never got access, so the application hadn't caught up.";
  const wanted = outcomes.filter(({ shows }) => shows !== undefined);
  const unseen = wanted.find(
    ({ subscriber, owed, isCertain, shows, seen }) =>
      subscriber.missed || !isCertain || owed.access !== shows || seen.trouble,
  );
  const cause = unseen ?? outcomes.find(({ subscriber, isNeeded }) => isNeeded && subscriber.missed);
  if (!cause) return undefined;
  const { subscriber, seen } = cause;
  return `One of its histories couldn't be judged. ${told(cause)} ${subscriber.missed ?? seen.trouble ?? `The subscription is ${subscriber.current?.status} then, so access is the application's policy.`}`.replace(
    / +/g,
    " ",
  );
}
