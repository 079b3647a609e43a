// What happened, in a line: the words of the steps, and between them what the log says arrived later.

import { times } from "../../shared/text.ts";
import { OUTCOMES } from "../../shared/vocabulary.ts";
import { reachedHandler } from "../scenario/arrivals.ts";
import type { ScenarioState } from "../scenario/state.ts";
import { NEWS, type Script } from "./script.ts";

interface Told {
  order?: string;
  words: string;
}

async function laterArrivals(play: ScenarioState): Promise<(Told & { at: number })[]> {
  const { gateway, made } = play;
  const deliveries = await Promise.all((await play.select({})).map(({ id }) => play.sim.deliveries.get(id)));
  const arrivals = deliveries.flatMap(({ attempts, created_at, event_type, payment_id, external_id }) => {
    const order = made.find((each) =>
      external_id ? each.external_id === external_id : each.payment_id === payment_id,
    )?.name;
    const outcome = OUTCOMES.find((each) => gateway.model.outcomeTypes[each] === event_type);
    const news = outcome ? NEWS[outcome] : event_type;
    return attempts
      .filter((attempt) => !attempt.manual && attempt.at !== created_at && reachedHandler(attempt))
      .map((attempt) => {
        const words =
          attempt.fault === "delay" ? `${news} arrived` : deliveries.length === 1 ? "retried" : `${news} retried`;
        return { order, words, at: Date.parse(attempt.at) };
      });
  });
  return arrivals.sort((a, b) => a.at - b.at);
}

/** Retries that take turns are told together, where the first of them came. */
function grouped(arrivals: Told[]): Told[] {
  const firstOf = (told: Told) =>
    arrivals.findIndex(({ order, words }) => order === told.order && words === told.words);
  return arrivals.toSorted((a, b) => firstOf(a) - firstOf(b));
}

export async function narrativeOf(play: ScenarioState, { lines }: Script): Promise<string> {
  const arrivals = await laterArrivals(play);
  const told: Told[] = [];
  for (const [index, { words, order }] of lines.entries()) {
    if (words) told.push({ words, order });
    const endsAt = play.stepEnds[index] ?? -Infinity;
    told.push(...grouped(arrivals.splice(0, arrivals.findLastIndex(({ at }) => at <= endsAt) + 1)));
  }
  const namesOrders = new Set(told.flatMap(({ order }) => order ?? [])).size > 1;
  const runs: { text: string; count: number }[] = [];
  for (const { order, words } of [...told, ...grouped(arrivals)]) {
    const isNews = Object.values(NEWS).some((news) => words.startsWith(news));
    const text = namesOrders && order ? `${order}${isNews ? "'s" : ""} ${words}` : words;
    const last = runs.at(-1);
    if (last?.text === text) last.count++;
    else runs.push({ text, count: 1 });
  }
  return runs
    .map(({ text, count }) => (count > 1 ? `${text} ${times(count)}` : text))
    .join(", ")
    .replaceAll("meanwhile,", "meanwhile");
}
