import type { Rig } from "../rig.ts";
import type { NotTried } from "./result.ts";

export type Need = "new_order" | "probe" | "break" | "start" | "invariant" | "state" | "workers" | "storage";

export function howToMeet(need: Need, rig: Rig): string {
  switch (need) {
    case "break":
      return `Add ${rig.named("break")} and ${rig.named("repair")}.`;
    case "start":
      return rig.settings.projectFolder === undefined
        ? "Let `hookladder test` start the application, with app.start."
        : "Add app.start.";
    case "state":
      return `Have ${rig.named("probe")} print the order's status too, as {"effects": 1, "state": "paid"}.`;
    case "workers":
      return "Run a server that takes several requests at once, such as PHP_CLI_SERVER_WORKERS=4 php -S, or gunicorn --workers 4.";
    case "storage":
      return "The application forgets its orders at every restart. Keep them in a file, such as under $HOOKLADDER_TMP.";
    default:
      return `Add ${rig.named(need)}.`;
  }
}

export const notTried = (id: string, needs: Need[], rig: Rig): NotTried => ({
  id,
  needs: needs.join(", "),
  how: needs.map((need) => howToMeet(need, rig)).join(" "),
});
