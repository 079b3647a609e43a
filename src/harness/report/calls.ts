// What a run says of the application's own calls, and of whatever wasn't tried.

import { times } from "../../shared/text.ts";

/** A check, or a part of one, that needs something which wasn't given. */
export interface NotTried {
  id: string;
  /** Set for a part of a check that has a verdict of its own. */
  check?: string;
  needs: string;
  /** How to turn it on, in words. */
  how: string;
}

export interface Unsimulated {
  /** Its method and path, with `:id` for each id. */
  call: string;
  /** Set when the call was answered, and only this was ignored. */
  parameter?: string;
  /** Why a call that the simulator knows was refused. */
  reason?: string;
  count: number;
}

export interface OtherHost {
  host: string;
  refused: boolean;
}

/** Part of every result. */
export interface Calls {
  unsimulated: Unsimulated[];
  /** Besides the gateway's and loopback. They are known only when calls are intercepted. */
  other_hosts: OtherHost[];
  warnings: string[];
  /** What a payment was seen to change, in a few lines. Set with a database, mail or services. */
  learned?: string[];
}

export const NO_CALLS: Calls = { unsimulated: [], other_hosts: [], warnings: [] };

export const SIMULATION = "simulation";
export const SKIPPED_AS_ASKED = "Skipped, as asked.";

export const unsimulatedAsNotTried = ({ unsimulated }: Calls): NotTried[] =>
  unsimulated.map(({ call, parameter, reason, count }) => ({
    id: parameter ? `${parameter} of ${call}` : call,
    needs: SIMULATION,
    how: parameter
      ? `The simulator ignored it ${times(count)}, and it could change the money or the flow.`
      : `The simulator refused it ${times(count)}, as not simulated${reason ? ` (${reason})` : ""}.`,
  }));

export function callNotes({ other_hosts, warnings }: Calls): string[] {
  const [called, refused] = [false, true].map((wanted) =>
    other_hosts.flatMap(({ host, refused }) => (refused === wanted ? [host] : [])).join(", "),
  );
  return [
    ...(called ? [`Other hosts that were called: ${called}.`] : []),
    ...(refused ? [`Calls that were refused: ${refused}.`] : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}
