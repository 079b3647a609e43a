// What a passing check saw, in words that can't be read as a finding.

import { counted } from "../../shared/text.ts";
import { effectsOwed } from "./judge.ts";
import type { CheckRecord, Exchange } from "./record.ts";

const statusesOf = (exchanges: Exchange[]) =>
  [...new Set(exchanges.map(({ answer }) => answer.status ?? "nothing"))].join(" or ");

const sentenceOf = (parts: (string | false)[]) => parts.some(Boolean) && `It ${parts.filter(Boolean).join(", and ")}.`;

export function seenIn({ exchanges, orders, note }: CheckRecord): string {
  const believed = orders.filter(({ isBelieved, severity }) => isBelieved && severity !== "remark");
  const ofForgeries = believed.filter(({ history, after }) => history.includes("forged") || after.wanted === "forged");
  const forgeries = [
    ...new Set([...exchanges.filter(({ wanted }) => wanted === "forged"), ...ofForgeries.map(({ after }) => after)]),
  ];
  const others = exchanges.filter(({ wanted }) => wanted !== "anything" && wanted !== "forged");
  const paid = believed.filter(({ history }) => effectsOwed(history) > 0).length;
  const unpaid = believed.length - paid - ofForgeries.length;
  const many = counted(forgeries.length, "forgery", "forgeries");
  const wasRefused = forgeries.every(({ answer }) => !answer.acknowledged);
  const real = forgeries.length > 0 ? "really paid " : "";
  return [
    note,
    sentenceOf([
      forgeries.length > 0 && (wasRefused ? `refused ${many} with ${statusesOf(forgeries)}` : `ignored ${many}`),
      ofForgeries.length > 0 && `fulfilled nothing for ${forgeries.length === 1 ? "it" : "them"}`,
    ]),
    sentenceOf([
      others.length > 0 && `answered ${statusesOf(others)}${real && " to what was real"}`,
      paid > 0 && (paid === 1 ? `fulfilled the ${real}order once` : `fulfilled ${paid} ${real}orders once each`),
      unpaid > 0 && `left ${counted(unpaid, "unpaid order")} unfulfilled`,
    ]),
    orders.some(({ isBelieved }) => !isBelieved) && "Effects were not counted.",
  ]
    .filter(Boolean)
    .join(" ");
}
