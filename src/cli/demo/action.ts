import chalk from "chalk";
import { timeline } from "../../control/timeline.ts";
import { formatAmount, WIB } from "../../gateways/indonesia.ts";
import { DEMO_AMOUNT, DEMO_CASES, playDemo } from "../../harness/demo.ts";
import { indent, inStatusColour, print } from "../output/print.ts";

export async function demo(flags: { json?: boolean }): Promise<void> {
  const deliveries = await playDemo();
  print(flags, { deliveries }, () => [
    `A buyer pays ${formatAmount(DEMO_AMOUNT, "IDR")} at 02:00 WIB. One signed ${deliveries[0]?.event_type} goes to four real local servers.`,
    ...deliveries.flatMap((delivery) => [
      "",
      `${chalk.bold(delivery.endpoint_name)} ${DEMO_CASES[delivery.endpoint_name ?? ""]}: ${inStatusColour(delivery)}`,
      ...indent(timeline(delivery, WIB, { causes: false })),
    ]),
    "",
    "Now point it at your own handler:",
    "  hookladder serve --forward-to localhost:3000/webhook",
  ]);
}
