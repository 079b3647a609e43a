import type { AppSettings } from "../../shared/config/app.ts";
import { canBreak, probeSetting, type RunSettings, settingName } from "../app/settings.ts";
import type { NotTried } from "../report/calls.ts";
import type { Parts } from "../run/context.ts";
import type { Need } from "../verdict/record.ts";

const WORKERS: [start: RegExp, advice: string][] = [
  [/\bphp\b/, ", as with PHP_CLI_SERVER_WORKERS=4"],
  [/python|gunicorn/, ", such as gunicorn --workers 4"],
];

export function howToMeet(need: Need, settings: RunSettings): string {
  switch (need) {
    case "break":
      return `Add ${settings.app.start ? "app.database, or " : ""}${settingName(settings, "break")} and ${settingName(settings, "repair")}.`;
    case "probe":
      return `Add ${probeSetting(settings)}.`;
    case "relay":
      return `The application didn't reach its database through Hookladder. Give it \${HOOKLADDER_DATABASE}, or \${HOOKLADDER_DATABASE_HOST} and _PORT, under app.env.`;
    case "busy timeout":
      return "The application waits for a locked SQLite file, so its writes can't be made to fail soon. Give it a short busy timeout for tests.";
    case "fewer round trips":
      return "A delivery has more round trips than are cut.";
    case "start":
      return settings.projectFolder === undefined
        ? "Let `hookladder test` start the application, with app.start."
        : "Add app.start.";
    case "state":
      return `Have ${settingName(settings, "probe")} print the order's status too, as {"effects": 1, "state": "paid"}.`;
    case "workers":
      return `Run a server that takes several requests at once${WORKERS.find(([pattern]) => pattern.test(settings.app.start ?? ""))?.[1] ?? ""}.`;
    case "sessions":
      return "A subscriber has no access after a restart. Keep subscribers and their sessions in a database, or have app.access sign in again.";
    case "storage":
      if (settings.app.database)
        return "An order was gone from app.database after a restart. If the application empties its tables at each start, do that once, in app.setup.";
      return "The application forgets its orders at every restart. Keep them in a file, such as under $HOOKLADDER_TMP.";
    default:
      return `Add ${settingName(settings, need)}.`;
  }
}

/** What a check leaves out for want of each. Without any other need it shows nothing, unless it has failed all the same. */
const PARTS: Partial<Record<Need, string>> = {
  invariant: "the books",
  state: "the order's status",
  "fewer round trips": "the later round trips",
};

/** For a check that has a verdict. */
export const partsNotTried = (check: string, needs: Need[], settings: RunSettings): NotTried[] =>
  needs.flatMap((need) =>
    PARTS[need] ? [{ ...notTried(`${PARTS[need]} in ${check}`, [need], settings), check }] : [],
  );

export const lacking = ({ needs = [] }: { needs?: Need[] }, { settings, effects }: Parts<"settings" | "effects">) =>
  needs.filter(
    (need) =>
      !(need === "probe" ? effects : need === "break" ? canBreak(settings) : settings.app[need as keyof AppSettings]),
  );

export const notTried = (id: string, needs: Need[], settings: RunSettings): NotTried => ({
  id,
  needs: needs.join(", "),
  how: needs.map((need) => howToMeet(need, settings)).join(" "),
});
