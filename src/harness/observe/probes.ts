import { hookProbe } from "./hook-probe.ts";
import type { Probe, ProbeDependencies } from "./probe.ts";

/** Each gives a probe if the settings ask for it. The first one that knows an order's state is believed. */
const PROBES = [hookProbe];

/** All of a run's probes as one, or undefined when it has none. */
export function createProbes(dependencies: ProbeDependencies): Probe | undefined {
  const probes = PROBES.flatMap((create) => create(dependencies) ?? []);
  if (probes.length === 0) return undefined;
  return {
    name: probes.map(({ name }) => name).join(" or "),
    async read(order) {
      const readings = await Promise.all(probes.map((probe) => probe.read(order)));
      const reading = {
        counts: Object.fromEntries(readings.flatMap(({ counts }) => Object.entries(counts))),
        state: readings.find(({ state }) => state !== undefined)?.state,
      };
      dependencies.settings.journal?.noteReading(order, reading);
      return reading;
    },
  };
}
