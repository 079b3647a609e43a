import { hookProbe } from "./hook-probe.ts";
import { LearnedProbe, learnedProbe } from "./learned/probe.ts";
import type { Probe, ProbeDependencies } from "./probe.ts";

/** Each gives a probe if the settings ask for it. The first one that knows an order's state is believed. */
const PROBES = [hookProbe, learnedProbe];

/** `probe` is all of a run's probes as one, or undefined when it has none. */
export function createProbes(dependencies: ProbeDependencies): { probe?: Probe; learned?: LearnedProbe } {
  const probes = PROBES.flatMap((create): Probe | [] => create(dependencies) ?? []);
  if (probes.length === 0) return {};
  const probe: Probe = {
    name: probes.map(({ name }) => name).join(" or "),
    get canSee() {
      return probes.some(({ canSee }) => canSee);
    },
    async read(order) {
      const readings = await Promise.all(probes.map((each) => each.read(order)));
      const reading = {
        counts: Object.fromEntries(readings.flatMap(({ counts }) => Object.entries(counts))),
        evidence: Object.fromEntries(readings.flatMap(({ evidence = {} }) => Object.entries(evidence))),
        state: readings.find(({ state }) => state !== undefined)?.state,
      };
      dependencies.settings.journal?.noteReading(order, reading);
      return reading;
    },
    noteCaughtUp(orders) {
      for (const each of probes) each.noteCaughtUp?.(orders);
    },
  };
  return { probe, learned: probes.find((each) => each instanceof LearnedProbe) };
}
