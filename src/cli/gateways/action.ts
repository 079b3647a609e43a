import type { GatewayFacts } from "../../control/responses.ts";
import { gatewayView } from "../../control/views.ts";
import { DEFAULT_GATEWAY, gatewayNames, loadGateway } from "../../gateways/list.ts";
import { excerpt } from "../../shared/text.ts";
import { print } from "../output/print.ts";
import { table } from "../output/table.ts";

async function factsOf(given: string): Promise<GatewayFacts> {
  const gateway = await loadGateway(given);
  return gatewayView(gateway, gateway.delivery);
}

const attemptsOf = ({ ladder, retries_for }: GatewayFacts) =>
  ladder.length > 0 ? `${ladder.length + 1} in ${retries_for}` : "1";

const factLines = (facts: GatewayFacts) =>
  table(
    [facts.title, excerpt(facts.description, 400)],
    [
      ["Events", [...facts.event_types, ...(facts.ping_type ? [facts.ping_type] : [])].join(", ")],
      ["Attempts", attemptsOf(facts)],
      ["Deadline", facts.deadline],
      ["Currency", facts.currency],
      ["Timestamp", facts.tolerance ? `good for ${facts.tolerance}` : "not checked"],
      ["Rotation", facts.rotation_grace ? `both secrets sign for ${facts.rotation_grace}` : "at once"],
      ...(facts.methods.length > 0 ? [["Methods", facts.methods.join(", ")]] : []),
      ["Payment API", facts.has_payment_api ? "yes" : "no"],
    ],
  );

export async function gateways(given: string | undefined, flags: { json?: boolean }): Promise<void> {
  if (given !== undefined) {
    const facts = await factsOf(given);
    return print(flags, facts, () => factLines(facts));
  }
  const data = await Promise.all(gatewayNames().map(factsOf));
  print(flags, { data, has_more: false }, () => [
    table(
      ["NAME", "ATTEMPTS", "PLAYS"],
      data.map((facts) => [facts.name, attemptsOf(facts), facts.description]),
    ),
    "",
    `Choose one with --gateway NAME; the default is ${DEFAULT_GATEWAY}. For any other sender, give a profile: --gateway partner.yaml`,
  ]);
}
